"""What the passes that attach a target share."""

import re
import shlex
from collections.abc import Callable, Iterable, Mapping
from typing import Annotated

from pyopt.dialects import gpu
from pyopt.ir import UNIT_ATTR, Attribute, DictAttr, Operation
from pyopt.ir.batching import require_whole_module
from pyopt.ir.numbered_names import TAG_START
from pyopt.passes.options import Spelled, UsageError
from pyopt.spec.declaration import Invalid

ModulePattern = Annotated[str, "A regular expression to find in the modules' names. Empty is all"]
Level = Annotated[int, "The optimisation level, from 0 to 3", Spelled("O")]


def flag_set(flags: Mapping[str, bool], **values: Attribute) -> DictAttr | None:
    entries = {name: UNIT_ATTR for name, is_set in flags.items() if is_set} | values
    return DictAttr.get(entries) if entries else None


def split_arguments(option: str, text: str) -> list[str]:
    """Words, in which quotes keep spaces. Nothing is expanded."""
    try:
        return shlex.split(text)
    except ValueError as error:
        raise UsageError(f"option '{option}' cannot be split into arguments: {error}") from None


def modules_in(op: Operation) -> list[gpu.Module]:
    """Those directly inside it."""
    children = [child for region in op.regions for block in region.blocks for child in block.ops]
    return [child for child in children if isinstance(child, gpu.Module)]


def attach(modules: Iterable[gpu.Module], pattern: str, make: Callable[[], Attribute]) -> None:
    """Add a target to each module whose name has `pattern`, unless that is its last one already."""
    try:
        names, target = re.compile(pattern), make()
    except re.error as error:
        raise UsageError(
            f"the module pattern '{pattern}' is not a regular expression: {error}"
        ) from None
    except Invalid as invalid:
        raise UsageError(str(invalid)) from None
    for module in modules:
        if pattern and TAG_START in module.sym_name:
            require_whole_module()
        targets = module.targets or []
        if names.search(module.sym_name) and targets[-1:] != [target]:
            module.update(targets=[*targets, target])
