"""Programs in which one thing grows: a chain, a fan, a list or a block. Each takes that count."""

import random
from collections.abc import Callable

SHAPES: dict[str, Callable[[int], str]] = {}
BUFFER, TENSOR, VECTOR = "memref<64xf32>", "tensor<64xf32>", "vector<4xf32>"
LONG_BUFFER, LONG_TENSOR = "memref<?xf32>", "tensor<?xf32>"
VIEW = "memref<?xf32, strided<[1], offset: ?>>"
CSR = "tensor<64x?xf32, #sparse_tensor.encoding<{map = (i, j) -> (i : dense, j : compressed)}>>"
LAUNCH = """%one = arith.constant 1 : index
gpu.launch blocks(%bx, %by, %bz) in (%gx = %i, %gy = %one, %gz = %one)
    threads(%tx, %ty, %tz) in (%nx = %i, %ny = %one, %nz = %one) {{
{}
gpu.terminator
}}"""


def shape(write: Callable[[int], str]) -> Callable[[int], str]:
    SHAPES[write.__name__.replace("_", " ")] = write
    return write


def each(count: int, text: str, between: str = "\n") -> str:
    """Copies of the text. In copy 7, `$` is 7, `$+` is 8 and `$*` is 28."""
    return between.join(
        text.replace("$+", str(k + 1)).replace("$*", str(4 * k)).replace("$", str(k))
        for k in range(count)
    )


def function(arguments: str, body: str, results: str = "", types: str = "") -> str:
    """It also takes a float %x, an index %i, a condition %c and a buffer %m."""
    listed = ", ".join(filter(None, [f"%x: f32, %i: index, %c: i1, %m: {LONG_BUFFER}", arguments]))
    end = f"return {results} : {types}" if results else "return"
    return f"func.func @main({listed}) -> ({types}) {{\n{body}\n{end}\n}}\n"


def chain(count: int, type: str, link: str, arguments: str = "") -> str:
    """From the argument %v0 to the result, by links that each define %v$+."""
    listed = ", ".join(filter(None, [f"%v0: {type}", arguments]))
    return function(listed, each(count, link), f"%v{count}", type)


def returning_all(count: int, type: str, item: str, arguments: str = "") -> str:
    """Each item defines %v$."""
    results, types = each(count, "%v$", ", "), each(count, type, ", ")
    return function(arguments, each(count, item), results, types)


def loop(body: str) -> str:
    return f"affine.for %k = 0 to 64 {{\n{body}\n}}"


def elementwise(result: str, source: str, into: str) -> str:
    return f"""{result} = linalg.generic {{iterator_types = ["parallel"],
    indexing_maps = [affine_map<(d) -> (d)>, affine_map<(d) -> (d)>]}}
    ins({source} : {TENSOR}) outs({into} : {TENSOR}) {{
^body(%element: f32, %old: f32):
  %p = arith.mulf %element, %element : f32
  linalg.yield %p : f32
}} -> {TENSOR}"""


# Values and control flow


@shape
def chain_of_sums(n: int) -> str:
    return chain(n, "i32", "%k$ = arith.constant $+ : i32\n%v$+ = arith.addi %v$, %k$ : i32")


@shape
def chain_of_identities(n: int) -> str:
    link = f"%v$+ = arith.addi %v$, %zero : index\nmemref.store %x, %m[%v$+] : {LONG_BUFFER}"
    return function("%v0: index", f"%zero = arith.constant 0 : index\n{each(n, link)}")


@shape
def arguments_and_results(n: int) -> str:
    return returning_all(n, "f32", "%v$ = arith.addf %a$, %x : f32", each(n, "%a$: f32", ", "))


@shape
def chain_of_diamonds(n: int) -> str:
    link = """cf.cond_br %c, ^then$, ^join$(%v$ : f32)
^then$:
  %p$ = arith.mulf %v$, %x : f32
  cf.br ^join$(%p$ : f32)
^join$(%v$+: f32):"""
    return chain(n, "f32", link)


@shape
def early_exits(n: int) -> str:
    test = """%v$+ = arith.mulf %v$, %x : f32
%less$ = arith.cmpf olt, %v$+, %x : f32
cf.cond_br %less$, ^exit(%v$+ : f32), ^next$
^next$:"""
    body = f"{each(n, test)}\ncf.br ^exit(%x : f32)\n^exit(%result: f32):"
    return function("%v0: f32", body, "%result", "f32")


@shape
def cases_of_a_switch(n: int) -> str:
    case = "case $ {\n%k = arith.constant $ : i32\nscf.yield %k : i32\n}"
    body = f"%r = scf.index_switch %i -> i32\n{each(n, case)}\ndefault {{ scf.yield %d : i32 }}"
    return function("%d: i32", body, "%r", "i32")


@shape
def targets_of_a_jump(n: int) -> str:
    cases = each(n, "$: ^case$(%x : f32)", ", ")
    block = "^case$(%a$: f32):\n%k$ = arith.constant $.0 : f32\n%p$ = arith.mulf %a$, %k$ : f32"
    blocks = each(n, f"{block}\ncf.br ^exit(%p$ : f32)")
    body = f"cf.switch %d : i32, [default: ^exit(%x : f32), {cases}]\n{blocks}\n^exit(%r: f32):"
    return function("%d: i32", body, "%r", "f32")


@shape
def ifs_on_one_condition(n: int) -> str:
    item = (
        f"%k$ = arith.constant $ : index\nscf.if %c {{ memref.store %x, %m[%k$] : {LONG_BUFFER} }}"
    )
    return function("", each(n, item))


def carrying_loop(count: int, type: str, first: str, update: str, step: str) -> str:
    """Each `first` defines %f$, and each `update` makes %s$ of %a$."""
    types = each(count, type, ", ")
    body = f"""{each(count, first)}
%r:{count} = scf.for %k = %i to %end step %i iter_args({each(count, "%a$ = %f$", ", ")}) -> ({types}) {{
{each(count, update)}
scf.yield {each(count, "%s$", ", ")} : {types}
}}
{each(count, step)}"""
    return function("%end: index, %v0: f32", body, f"%v{count}", "f32")


@shape
def floats_that_a_loop_carries(n: int) -> str:
    first, update = "%f$ = arith.constant $.0 : f32", "%s$ = arith.addf %a$, %x : f32"
    return carrying_loop(n, "f32", first, update, "%v$+ = arith.addf %v$, %r#$ : f32")


@shape
def buffers_that_a_loop_carries(n: int) -> str:
    first = f"%f$ = memref.alloc() : {BUFFER}"
    update = f"%s$ = memref.alloc() : {BUFFER}\nmemref.copy %a$, %s$ : {BUFFER} to {BUFFER}"
    step = f"%e$ = memref.load %r#$[%i] : {BUFFER}\n%v$+ = arith.addf %v$, %e$ : f32"
    return carrying_loop(n, BUFFER, first, update, step)


@shape
def tensors_that_a_loop_carries(n: int) -> str:
    first = f"%f$ = tensor.empty() : {TENSOR}"
    update = f"%s$ = tensor.insert %x into %a$[%k] : {TENSOR}"
    step = f"%e$ = tensor.extract %r#$[%i] : {TENSOR}\n%v$+ = arith.addf %v$, %e$ : f32"
    return carrying_loop(n, TENSOR, first, update, step)


@shape
def globals_that_one_function_reads(n: int) -> str:
    link = f"""%g$ = memref.get_global @g$ : {BUFFER}
%e$ = memref.load %g$[%i] : {BUFFER}
%v$+ = arith.addf %v$, %e$ : f32"""
    return each(n, f'memref.global "private" @g$ : {BUFFER} = dense<$.0>') + chain(n, "f32", link)


@shape
def invariants_of_a_loop(n: int) -> str:
    links = each(n, "%v$+ = arith.mulf %v$, %x : f32")
    return function("%v0: f32", loop(f"{links}\naffine.store %v{n}, %m[%k] : {LONG_BUFFER}"))


# Calls


def callee(name: str, body: str, type: str = "f32") -> str:
    """From %a to %r."""
    return f"func.func private @{name}(%a: {type}) -> {type} {{\n{body}\nreturn %r : {type}\n}}\n"


SQUARE = "%r = arith.mulf %a, %a : f32"


@shape
def chain_of_callers(n: int) -> str:
    link = callee("f$+", "%b = call @f$(%a) : (f32) -> f32\n%r = arith.mulf %a, %b : f32")
    main = function("", f"%r = call @f{n}(%x) : (f32) -> f32", "%r", "f32")
    return callee("f0", SQUARE) + each(n, link) + main


@shape
def calls_of_one_function(n: int) -> str:
    return callee("f", SQUARE) + chain(n, "f32", "%v$+ = call @f(%v$) : (f32) -> f32")


@shape
def calls_of_many_functions(n: int) -> str:
    return each(n, callee("f$", SQUARE)) + chain(n, "f32", "%v$+ = call @f$(%v$) : (f32) -> f32")


@shape
def chain_of_tensor_callers(n: int) -> str:
    call = f"({TENSOR}) -> {TENSOR}"
    first = callee("f0", f"%e = tensor.empty() : {TENSOR}\n{elementwise('%r', '%a', '%e')}", TENSOR)
    link = callee("f$+", f"%r = call @f$(%a) : {call}", TENSOR)
    main = function(f"%t: {TENSOR}", f"%r = call @f{n}(%t) : {call}", "%r", TENSOR)
    return first + each(n, link) + main


# Affine


def copying_loop(source: str, target: str) -> str:
    return loop(f"""%e = affine.load {source}[%k] : {BUFFER}
%p = arith.mulf %e, %x : f32
affine.store %p, {target}[%k] : {BUFFER}""")


@shape
def loops_that_read_one_buffer(n: int) -> str:
    item = f"%v$ = memref.alloc() : {BUFFER}\n{copying_loop('%in', '%v$')}"
    return returning_all(n, BUFFER, item, f"%in: {BUFFER}")


@shape
def loops_that_read_one_result(n: int) -> str:
    first = f"%made = memref.alloc() : {BUFFER}\n{copying_loop('%in', '%made')}"
    item = f"%v$ = memref.alloc() : {BUFFER}\n{copying_loop('%made', '%v$')}"
    results, types = each(n, "%v$", ", "), each(n, BUFFER, ", ")
    return function(f"%in: {BUFFER}", f"{first}\n{each(n, item)}", results, types)


@shape
def producers_and_then_consumers(n: int) -> str:
    producers = each(n, f"%t$ = memref.alloc() : {BUFFER}\n{copying_loop('%b$', '%t$')}")
    consumers = each(n, copying_loop("%t$", "%b$"))
    return function(each(n, f"%b$: {BUFFER}", ", "), f"{producers}\n{consumers}")


@shape
def loops_that_fill_one_buffer(n: int) -> str:
    return function("", each(n, loop(f"affine.store %x, %m[%k + $ * 64] : {LONG_BUFFER}")))


@shape
def chain_of_loops(n: int) -> str:
    return chain(n, BUFFER, f"%v$+ = memref.alloc() : {BUFFER}\n{copying_loop('%v$', '%v$+')}")


@shape
def loops_that_update_one_buffer(n: int) -> str:
    return function(f"%b: {BUFFER}", each(n, copying_loop("%b", "%b")))


@shape
def taps_of_a_stencil(n: int) -> str:
    tap = f"%e$ = affine.load %m[%k + $] : {LONG_BUFFER}\n%v$+ = arith.addf %v$, %e$ : f32"
    nest = loop(f"{each(n, tap)}\naffine.store %v{n}, %out[%k] : {BUFFER}")
    return function("%v0: f32", f"%out = memref.alloc() : {BUFFER}\n{nest}", "%out", BUFFER)


@shape
def updates_in_one_loop(n: int) -> str:
    update = f"""%e$ = affine.load %m[%k * {n} + $] : {LONG_BUFFER}
%p$ = arith.mulf %e$, %x : f32
affine.store %p$, %m[%k * {n} + $] : {LONG_BUFFER}"""
    return function("", loop(each(n, update)))


@shape
def buffers_in_one_loop(n: int) -> str:
    stores = loop(each(n, f"affine.store %x, %v$[%k] : {BUFFER}"))
    body = f"{each(n, f'%v$ = memref.alloc() : {BUFFER}')}\n{stores}"
    return function("", body, each(n, "%v$", ", "), each(n, BUFFER, ", "))


@shape
def stores_and_then_loads(n: int) -> str:
    stores = each(n, f"affine.store %x, %m[$] : {LONG_BUFFER}")
    sums = each(n, f"%e$ = affine.load %m[$] : {LONG_BUFFER}\n%v$+ = arith.addf %v$, %e$ : f32")
    return function("%v0: f32", f"{stores}\n{sums}", f"%v{n}", "f32")


@shape
def sums_of_one_loop(n: int) -> str:
    types = each(n, "f32", ", ")
    body = f"""%r:{n} = affine.for %k = 0 to 67 iter_args({each(n, "%a$ = %x", ", ")}) -> ({types}) {{
{each(n, f"%e$ = affine.load %m[%k + $] : {LONG_BUFFER} %s$ = arith.addf %a$, %e$ : f32")}
affine.yield {each(n, "%s$", ", ")} : {types}
}}"""
    return function("", body, each(n, "%r#$", ", "), types)


@shape
def guarded_stores(n: int) -> str:
    store = f"affine.store %x, %m[%k + $] : {LONG_BUFFER}"
    return function(
        "", loop(each(n, f"affine.if affine_set<(d) : (d - $ >= 0)>(%k) {{ {store} }}"))
    )


@shape
def loops_in_one_loop(n: int) -> str:
    inner = (
        f"affine.for %j = 0 to 8 {{ affine.store %x, %b[%k, %j + $ * 8] : memref<64x{8 * n}xf32> }}"
    )
    return function(f"%b: memref<64x{8 * n}xf32>", loop(each(n, inner)))


@shape
def transfers_in_one_loop(n: int) -> str:
    local, tag = "memref<4xf32, 1>", "memref<1xi32>"
    made = each(n, f"%b$ = memref.alloc() : {local}\n%t$ = memref.alloc() : {tag}")
    step = f"""affine.dma_start %m[%k + $], %b$[0], %t$[0], %four : {LONG_BUFFER}, {local}, {tag}
affine.dma_wait %t$[0], %four : {tag}
%e$ = affine.load %b$[0] : {local}
affine.store %e$, %out[%k, $] : memref<64x{n}xf32>"""
    body = f"%four = arith.constant 4 : index\n{made}\n{loop(each(n, step))}"
    return function(f"%out: memref<64x{n}xf32>", body)


@shape
def chain_of_applies(n: int) -> str:
    link = f"""%v$+ = affine.apply affine_map<(d) -> (d + 1)>(%v$)
affine.store %x, %m[%v$+] : {LONG_BUFFER}"""
    return function("", f"affine.for %v0 = 0 to 64 {{\n{each(n, link)}\n}}")


# Buffers


@shape
def live_allocations(n: int) -> str:
    made = each(n, f"%b$ = memref.alloc() : {BUFFER}\nmemref.store %x, %b$[%i] : {BUFFER}")
    sums = each(n, f"%e$ = memref.load %b$[%i] : {BUFFER}\n%v$+ = arith.addf %v$, %e$ : f32")
    return function("%v0: f32", f"{made}\n{sums}", f"%v{n}", "f32")


@shape
def live_clones(n: int) -> str:
    made = each(n, f"%b$ = bufferization.clone %m : {LONG_BUFFER} to {LONG_BUFFER}")
    sums = each(n, f"%e$ = memref.load %b$[%i] : {LONG_BUFFER}\n%v$+ = arith.addf %v$, %e$ : f32")
    freed = each(n, f"memref.dealloc %b$ : {LONG_BUFFER}")
    return function("%v0: f32", f"{made}\n{sums}\n{freed}", f"%v{n}", "f32")


@shape
def chain_of_subviews(n: int) -> str:
    link = f"""%v$+ = memref.subview %v$[1] [%i] [1] : {VIEW} to {VIEW}
memref.store %x, %v$+[%i] : {VIEW}"""
    return function(f"%v0: {VIEW}", each(n, link))


@shape
def chain_of_choices(n: int) -> str:
    link = f"""%v$+ = scf.if %c -> {BUFFER} {{
  %new = memref.alloc() : {BUFFER}
  memref.copy %v$, %new : {BUFFER} to {BUFFER}
  scf.yield %new : {BUFFER}
}} else {{
  scf.yield %v$ : {BUFFER}
}}"""
    body = f"{each(n, link)}\n%e = memref.load %v{n}[%i] : {BUFFER}"
    return function(f"%v0: {BUFFER}", body, "%e", "f32")


@shape
def chain_of_selected_buffers(n: int) -> str:
    link = f"""%b$ = memref.alloc() : {BUFFER}
%v$+ = arith.select %c, %v$, %b$ : {BUFFER}
memref.store %x, %v$+[%i] : {BUFFER}"""
    return function(f"%v0: {BUFFER}", each(n, link))


@shape
def chain_of_casts(n: int) -> str:
    link = f"""%b$ = memref.cast %v$ : {BUFFER} to {LONG_BUFFER}
memref.store %x, %b$[%i] : {LONG_BUFFER}
%v$+ = memref.cast %b$ : {LONG_BUFFER} to {BUFFER}"""
    return function(f"%v0: {BUFFER}", each(n, link))


@shape
def chain_of_copies(n: int) -> str:
    link = f"%v$+ = memref.alloc() : {BUFFER}\nmemref.copy %v$, %v$+ : {BUFFER} to {BUFFER}"
    return chain(n, BUFFER, link)


@shape
def buffers_that_live_across_branches(n: int) -> str:
    link = f"""%b$ = memref.alloc() : {BUFFER}
cf.cond_br %c, ^then$, ^join$(%v$ : {BUFFER})
^then$:
  memref.copy %v$, %b$ : {BUFFER} to {BUFFER}
  cf.br ^join$(%b$ : {BUFFER})
^join$(%v$+: {BUFFER}):"""
    return chain(n, BUFFER, link)


@shape
def temporaries_of_one_loop(n: int) -> str:
    step = f"""%b$ = memref.alloc() : {BUFFER}
memref.store %x, %b$[%k] : {BUFFER}
%e$ = memref.load %b$[%i] : {BUFFER}
memref.store %e$, %m[%k] : {LONG_BUFFER}"""
    return function("%end: index", f"scf.for %k = %i to %end step %i {{\n{each(n, step)}\n}}")


@shape
def calls_that_return_buffers(n: int) -> str:
    body = f"%r = memref.alloc() : {BUFFER}\nmemref.copy %a, %r : {BUFFER} to {BUFFER}"
    return callee("f", body, BUFFER) + chain(
        n, BUFFER, f"%v$+ = call @f(%v$) : ({BUFFER}) -> {BUFFER}"
    )


@shape
def loads_from_one_to_buffer(n: int) -> str:
    first = f"""%b = bufferization.to_buffer %t : {TENSOR} to {BUFFER}
memref.store %x, %b[%i] : {BUFFER}"""
    sums = each(n, f"%e$ = memref.load %b[%i] : {BUFFER}\n%v$+ = arith.addf %v$, %e$ : f32")
    return function(f"%v0: f32, %t: {TENSOR}", f"{first}\n{sums}", f"%v{n}", "f32")


# Tensors and vectors


@shape
def chain_of_inserts(n: int) -> str:
    link = f"%k$ = arith.constant $ : index\n%v$+ = tensor.insert %x into %v$[%k$] : {LONG_TENSOR}"
    return chain(n, LONG_TENSOR, link)


@shape
def chain_of_updated_slices(n: int) -> str:
    link = f"""%s$ = tensor.extract_slice %v$[$*] [4] [1] : {LONG_TENSOR} to tensor<4xf32>
%f$ = tensor.insert %x into %s$[%i] : tensor<4xf32>
%v$+ = tensor.insert_slice %f$ into %v$[$*] [4] [1] : tensor<4xf32> into {LONG_TENSOR}"""
    return chain(n, LONG_TENSOR, link)


TRANSFER_WRITE = (
    f"%v$+ = vector.transfer_write %p$, %v$[%k$] {{in_bounds = [true]}} : {VECTOR}, {LONG_TENSOR}"
)
WRITE_OF_LANES = TRANSFER_WRITE.replace("%p$", "%lanes")
TRANSFER_UPDATE = f"""%r$ = vector.transfer_read %v$[%k$], %x {{in_bounds = [true]}} : {LONG_TENSOR}, {VECTOR}
%p$ = arith.mulf %r$, %r$ : {VECTOR}
{TRANSFER_WRITE}"""


def transfers(link: str, places: list[int]) -> str:
    n = len(places)
    starts = "".join(f"%k{k} = arith.constant {4 * p} : index\n" for k, p in enumerate(places))
    arguments = f"%v0: {LONG_TENSOR}, %lanes: {VECTOR}"
    return function(arguments, starts + each(n, link), f"%v{n}", LONG_TENSOR)


@shape
def chain_of_transfer_writes(n: int) -> str:
    return chain(
        n, LONG_TENSOR, f"%k$ = arith.constant $* : index\n{WRITE_OF_LANES}", f"%lanes: {VECTOR}"
    )


@shape
def two_sweeps_of_transfer_writes(n: int) -> str:
    return transfers(WRITE_OF_LANES, [k % (n // 2) for k in range(n)])


@shape
def scattered_transfer_writes(n: int) -> str:
    return transfers(WRITE_OF_LANES, random.Random(0).choices(range(n), k=n))


@shape
def chain_of_transfer_updates(n: int) -> str:
    return chain(n, LONG_TENSOR, f"%k$ = arith.constant $* : index\n{TRANSFER_UPDATE}")


@shape
def two_sweeps_of_transfer_updates(n: int) -> str:
    return transfers(TRANSFER_UPDATE, [k % (n // 2) for k in range(n)])


@shape
def scattered_transfer_updates(n: int) -> str:
    return transfers(TRANSFER_UPDATE, random.Random(0).sample(range(n), n))


@shape
def chain_of_vector_inserts(n: int) -> str:
    wide = f"vector<{n}xf32>"
    link = f"""%e$ = vector.extract %v$[$] : f32 from {wide}
%p$ = arith.mulf %e$, %x : f32
%v$+ = vector.insert %p$, %v$[$] : f32 into {wide}"""
    return chain(n, wide, link)


@shape
def chain_of_elementwise_ops(n: int) -> str:
    link = f"%e$ = tensor.empty() : {TENSOR}\n{elementwise('%v$+', '%v$', '%e$')}"
    return chain(n, TENSOR, link)


@shape
def chain_of_dynamic_layers(n: int) -> str:
    link = f"""%size$ = tensor.dim %v$, %zero : {LONG_TENSOR}
%e$ = tensor.empty(%size$) : {LONG_TENSOR}
%v$+ = linalg.exp ins(%v$ : {LONG_TENSOR}) outs(%e$ : {LONG_TENSOR}) -> {LONG_TENSOR}"""
    body = f"%zero = arith.constant 0 : index\n{each(n, link)}"
    return function(f"%v0: {LONG_TENSOR}", body, f"%v{n}", LONG_TENSOR)


@shape
def sizes_of_an_updated_tensor(n: int) -> str:
    link = f"""%size$ = tensor.dim %v$, %zero : {LONG_TENSOR}
%at$ = arith.subi %size$, %i : index
%v$+ = tensor.insert %x into %v$[%at$] : {LONG_TENSOR}"""
    body = f"%zero = arith.constant 0 : index\n{each(n, link)}"
    return function(f"%v0: {LONG_TENSOR}", body, f"%v{n}", LONG_TENSOR)


@shape
def chain_of_reshapes(n: int) -> str:
    link = f"""%s$ = tensor.expand_shape %v$ [[0, 1]] output_shape [8, 8] : {TENSOR} into tensor<8x8xf32>
%w$ = tensor.insert %x into %s$[%i, %i] : tensor<8x8xf32>
%v$+ = tensor.collapse_shape %w$ [[0, 1]] : tensor<8x8xf32> into {TENSOR}"""
    return chain(n, TENSOR, link)


@shape
def parts_of_a_concatenation(n: int) -> str:
    whole = f"tensor<{64 * n}xf32>"
    parts = each(n, f"%e$ = tensor.empty() : {TENSOR}\n{elementwise('%v$', '%t', '%e$')}")
    joined = f"tensor.concat dim(0) {each(n, '%v$', ', ')} : ({each(n, TENSOR, ', ')}) -> {whole}"
    return function(f"%t: {TENSOR}", f"{parts}\n%r = {joined}", "%r", whole)


@shape
def tiles_of_one_tensor(n: int) -> str:
    link = f"""%e$ = tensor.empty() : tensor<4xf32>
%f$ = linalg.fill ins(%x : f32) outs(%e$ : tensor<4xf32>) -> tensor<4xf32>
%v$+ = tensor.insert_slice %f$ into %v$[$*] [4] [1] : tensor<4xf32> into {LONG_TENSOR}"""
    return chain(n, LONG_TENSOR, link)


@shape
def chain_of_tensor_choices(n: int) -> str:
    link = f"""%v$+ = scf.if %c -> {TENSOR} {{
  %new = tensor.insert %x into %v$[%i] : {TENSOR}
  scf.yield %new : {TENSOR}
}} else {{
  scf.yield %v$ : {TENSOR}
}}"""
    return chain(n, TENSOR, link)


@shape
def chain_of_tensor_loops(n: int) -> str:
    link = f"""%v$+ = scf.for %k = %i to %end step %i iter_args(%t = %v$) -> {TENSOR} {{
  %new = tensor.insert %x into %t[%k] : {TENSOR}
  scf.yield %new : {TENSOR}
}}"""
    return chain(n, TENSOR, link, "%end: index")


@shape
def writers_of_one_tensor(n: int) -> str:
    item = f"""%w$ = tensor.insert %v$ into %t[%i] : {TENSOR}
%v$+ = tensor.extract %w$[%j] : {TENSOR}"""
    return chain(n, "f32", item, f"%t: {TENSOR}, %j: index")


@shape
def returned_tensors(n: int) -> str:
    item = f"%e$ = tensor.empty() : {TENSOR}\n{elementwise('%v$', '%t', '%e$')}"
    return returning_all(n, TENSOR, item, f"%t: {TENSOR}")


# GPU and sparse


@shape
def barriers_of_one_kernel(n: int) -> str:
    step = f"""%e$ = memref.load %m[%bx] : {LONG_BUFFER}
gpu.barrier
memref.store %e$, %m[%tx] : {LONG_BUFFER}
gpu.barrier"""
    return function("", LAUNCH.format(each(n, step)))


@shape
def needless_barriers(n: int) -> str:
    step = f"%e$ = memref.load %m[%tx] : {LONG_BUFFER}\ngpu.barrier"
    return function("", LAUNCH.format(each(n, step)))


@shape
def barriers_between_buffers(n: int) -> str:
    step = f"memref.store %x, %b$[%tx] : {BUFFER}\ngpu.barrier"
    made = each(n, f"%b$ = memref.alloc() : {BUFFER}")
    return function("", f"{made}\n{LAUNCH.format(each(n, step))}")


@shape
def parallel_loops_on_one_buffer(n: int) -> str:
    step = f"""scf.parallel (%k) = (%zero) to (%i) step (%one) {{
  memref.store %x, %m[%k] : {LONG_BUFFER}
}} {{mapping = [#gpu.loop_dim_map<processor = block_x, map = (d) -> (d), bound = (d) -> (d)>]}}"""
    bounds = "%zero = arith.constant 0 : index\n%one = arith.constant 1 : index"
    return function("", f"{bounds}\n{each(n, step)}")


@shape
def copies_to_a_device(n: int) -> str:
    step = f"""%b$ = gpu.alloc(%i) : {LONG_BUFFER}
gpu.memcpy %b$, %m : {LONG_BUFFER}, {LONG_BUFFER}
gpu.memcpy %m, %b$ : {LONG_BUFFER}, {LONG_BUFFER}
gpu.dealloc %b$ : {LONG_BUFFER}"""
    return function("", each(n, step))


@shape
def values_that_a_kernel_captures(n: int) -> str:
    made = each(n, "%k$ = arith.constant $ : index\n%j$ = arith.addi %i, %k$ : index")
    stores = each(n, f"memref.store %x, %m[%j$] : {LONG_BUFFER}")
    return function("", f"{made}\n{LAUNCH.format(stores)}")


@shape
def chain_of_sparse_products(n: int) -> str:
    link = f"""%v$+ = linalg.generic {{iterator_types = ["parallel", "reduction"], indexing_maps = [
    affine_map<(i, j) -> (i, j)>, affine_map<(i, j) -> (j)>, affine_map<(i, j) -> (i)>]}}
    ins(%a, %y : {CSR}, {TENSOR}) outs(%v$ : {TENSOR}) {{
^body(%entry: f32, %factor: f32, %old: f32):
  %p = arith.mulf %entry, %factor : f32
  %s = arith.addf %old, %p : f32
  linalg.yield %s : f32
}} -> {TENSOR}"""
    return chain(n, TENSOR, link, f"%a: {CSR}, %y: {TENSOR}")


@shape
def chain_of_sparse_inserts(n: int) -> str:
    link = f"%k$ = arith.constant $ : index\n%v$+ = tensor.insert %x into %v$[%i, %k$] : {CSR}"
    body = f"""%v0 = tensor.empty(%i) : {CSR}
{each(n, link)}
%r = sparse_tensor.load %v{n} hasInserts : {CSR}"""
    return function("", body, "%r", CSR)


@shape
def chain_of_sparse_conversions(n: int) -> str:
    columns = CSR.replace("(i : dense, j : compressed)", "(j : dense, i : compressed)")
    link = f"""%w$ = sparse_tensor.convert %v$ : {CSR} to {columns}
%v$+ = sparse_tensor.convert %w$ : {columns} to {CSR}"""
    return chain(n // 10, CSR, link)  # each becomes a hundred ops
