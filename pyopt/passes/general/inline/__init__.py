from collections.abc import Sequence
from functools import cache
from typing import Annotated

from pyopt.ir import Operation, traits
from pyopt.parser.pipeline import parse_pipeline
from pyopt.passes.general.inline.driver import NO_THRESHOLD, Inliner
from pyopt.passes.manager import PassManager
from pyopt.passes.options import AtLeast
from pyopt.passes.pipeline import Pipeline
from pyopt.passes.registry import define_pass


@define_pass(title="Inliner", separable=True, follows_calls=True)
def inline(
    root: Operation,
    *,
    default_pipeline: Annotated[
        str, "The passes that simplify each function before and after inlining into it"
    ] = "canonicalize",
    op_pipelines: Annotated[
        Sequence[str], "Other passes for one kind of function, as `func.func(cse)`"
    ] = (),
    max_iterations: Annotated[
        int, "Rounds of simplifying and inlining for each function", AtLeast(0)
    ] = 4,
    inlining_threshold: Annotated[
        int, "The largest callee to inline, as a percentage of the caller's ops", AtLeast(0)
    ] = NO_THRESHOLD,
) -> None:
    """Replace each func.call or llvm.call by the body of its callee, callees first.

    A private function goes when its last call does. Calls stay if they are recursive, are marked
    `no_inline`, would put an op where it is not allowed, or could overflow the stack by putting a
    `memref.alloca` in a loop; remarks say which.

        %0 = call @double(%x) : (i32) -> i32   =>   %0 = arith.addi %x, %x : i32
    """
    if not root.has(traits.SYMBOL_TABLE):
        raise root.error(
            " was scheduled to run under the inliner, but does not define a symbol table"
        )
    chosen = {pipeline.anchor: pipeline for pipeline in map(Pipeline.parse, op_pipelines)}
    manager = PassManager(verify_each=False)

    @cache
    def pipeline_for(name: str) -> Pipeline:
        pipeline = Pipeline(name)
        if default_pipeline:
            pipeline.extend(parse_pipeline(default_pipeline), nest=False)
        return chosen.get(name, pipeline)

    def simplify(function: Operation) -> None:
        manager.run(pipeline_for(function.name), function)

    Inliner(root, simplify, inlining_threshold).run(max(max_iterations, 1))
