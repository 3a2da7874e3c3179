from pyopt.dialects.builtin import UnrealizedConversionCast
from pyopt.ir import Operation
from pyopt.passes.registry import define_pass
from pyopt.rewrite.conversion import reconcile_casts


@define_pass(title="ReconcileUnrealizedCastsPass", separable=True)
def reconcile_unrealized_casts(op: Operation) -> None:
    """Remove the unrealized casts that cancel out, and those that nothing uses.

    Run it after the last conversion. A cast that is left marks an op that was not converted.

        %1 = builtin.unrealized_conversion_cast %0 : i64 to index
        %2 = builtin.unrealized_conversion_cast %1 : index to i64   =>   llvm.return %0 : i64
        llvm.return %2 : i64
    """
    cast = UnrealizedConversionCast.op_info
    reconcile_casts([nested for nested in op.walk_post() if nested.info is cast])
