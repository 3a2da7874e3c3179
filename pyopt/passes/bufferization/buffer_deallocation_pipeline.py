from typing import Annotated

from pyopt.passes.registry import define_pipeline


@define_pipeline
def buffer_deallocation_pipeline(
    *,
    private_function_dynamic_ownership: Annotated[
        bool, "Have a private function return an i1 for each buffer, rather than a copy"
    ] = False,
) -> str:
    """Free every buffer of a bufferized program, with `memref.dealloc`.

    The program must not free any buffer itself, except through `memref.realloc`.

        %m = memref.alloc(); use(%m)   =>   %m = memref.alloc(); use(%m); memref.dealloc %m
    """
    option = f"private-function-dynamic-ownership={int(private_function_dynamic_ownership)}"
    return (
        "expand-realloc{emit-deallocs=false},canonicalize,"
        f"ownership-based-buffer-deallocation{{{option}}},canonicalize,"
        "buffer-deallocation-simplification,bufferization-lower-deallocations,cse,canonicalize"
    )
