from pyopt.ir import UNIT_ATTR, Operation
from pyopt.passes.registry import define_pass


@define_pass(on="func.func", title="LLVMRequestCWrappersPass")
def llvm_request_c_wrappers(function: Operation) -> None:
    """Mark each function so that --convert-func-to-llvm gives it an interface for C.

    func.func @f()   =>   func.func @f() attributes {llvm.emit_c_interface}
    """
    function.set_attr("llvm.emit_c_interface", UNIT_ATTR)
