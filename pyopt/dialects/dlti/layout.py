"""The data layout that applies at an op, and the checks on the attributes that give it."""

from pyopt.dialects.dlti.attributes import Entry, Map, Spec, SystemSpec
from pyopt.ir import (
    Attribute,
    DenseAttr,
    FloatType,
    IntegerAttr,
    IntegerType,
    Operation,
    StringAttr,
    Type,
    element_type,
    i64,
    index,
)
from pyopt.spec.parametric import DialectType
from pyopt.spec.registry import load_dialect

_ATTRIBUTES = {"dlti.dl_spec": Spec, "dlti.target_system_spec": SystemSpec, "dlti.map": Map}
_FREE_FORM_KEYS = frozenset(
    "alloca_memory_space default_memory_space function_pointer_alignment global_memory_space"
    " legal_int_widths mangling_mode program_memory_space stack_alignment".split()
)


def _spec_of(op: Operation) -> Spec | None:
    """Of a module, under any name."""
    if not op.name.endswith(".module"):
        return None
    return next((attr for attr in op.attrs.values() if isinstance(attr, Spec)), None)


def layout_entry(op: Operation, key: str | Type) -> Attribute | None:
    """The value for `key` in the nearest module at or around `op` that has one."""
    for spec in map(_spec_of, [op, *op.ancestors()]):
        value = None if spec is None else spec.get(key)
        if value is not None:
            return value
    return None


def index_width(op: Operation) -> int:
    width = layout_entry(op, index)
    return width.value if isinstance(width, IntegerAttr) else 64


def verify_attribute(op: Operation, name: str, attr: Attribute) -> None:
    cls = _ATTRIBUTES.get(name)
    if cls is None:
        raise op.plain_error(f"attribute '{name}' not supported by dialect")
    if not isinstance(attr, cls):
        raise op.plain_error(f"'{name}' is expected to be a #{name} attribute")
    if isinstance(attr, Spec) and op.name == "builtin.module":
        for entry in attr.entries:
            problem = (
                _type_problem(entry) if isinstance(entry.key, Type) else _name_problem(op, entry)
            )
            if problem:
                raise op.plain_error(problem)
        _verify_nesting(op, attr)


def _type_problem(entry: Entry) -> str:
    key, value = entry.key, entry.value
    if key is index:
        integer = isinstance(value, IntegerAttr)
        return "" if integer else "expected integer attribute in the data layout entry for 'index'"
    if isinstance(key, (IntegerType, FloatType)):
        if not isinstance(value, DenseAttr) or element_type(value.type) is not i64:
            return f"expected a dense i64 elements attribute in the data layout entry {entry}"
        alignments = value.integers()
        if len(alignments) not in (1, 2):
            return f"expected 1 or 2 elements in the data layout entry {entry}"
        if alignments[-1] < alignments[0]:
            larger = "greater than or equal to the abi alignment in data layout entry"
            return f"preferred alignment is expected to be {larger} {entry}"
    elif not isinstance(key, DialectType):
        return "unexpected data layout for a built-in type"
    elif hasattr(key, "layout_problem"):
        return str(key.layout_problem(value))
    else:
        return "data layout specified for a type that does not support it"
    return ""


def _name_problem(module: Operation, entry: Entry) -> str:
    assert isinstance(entry.key, StringAttr)
    dialect, _, name = entry.key.value.partition(".")
    if dialect != "dlti":
        unsupported = f"the '{dialect}' dialect does not support identifier data layout entries"
        # mlir-opt asks only the dialects that it has had to load.
        is_used = load_dialect(dialect) and any(op.info.dialect == dialect for op in module.walk())
        return unsupported if name and is_used else ""
    if name == "endianness":
        if entry.value in (StringAttr.get("big"), StringAttr.get("little")):
            return ""
        return "'dlti.endianness' data layout entry is expected to be either 'big' or 'little'"
    return "" if name in _FREE_FORM_KEYS else f"unknown data layout entry name: dlti.{name}"


def _verify_nesting(op: Operation, spec: Spec) -> None:
    """A nested module may not give a name another value."""
    modules = [outer for outer in op.ancestors() if outer.name.endswith(".module")]
    for entry in spec.entries:
        if isinstance(entry.key, StringAttr) and modules:
            if layout_entry(modules[0], entry.key.value) not in (None, entry.value):
                error = op.plain_error("data layout does not combine with layouts of enclosing ops")
                for module in modules:
                    error.note(module.loc, "enclosing op with data layout")
                raise error
