from pyopt.dialects import arith, func, scf
from pyopt.dialects.scf.builders import add_iter_args, build_if, build_loop_nest, build_while
from pyopt.ir import Source, index
from pyopt.parser.file import parse_source
from pyopt.rewrite.rewriter import Rewriter
from pyopt.spec.verifier import verify


def empty_function():
    module = parse_source(Source("test", "func.func @f(%n: index, %c: i1) { return }"))
    [end] = module.find_all(func.Return)
    return module, Rewriter(end), *end.block.args


def test_a_nest_threads_its_carried_values():
    module, b, n, _ = empty_function()

    def body(b, variables, carried):
        return [b.value(arith.AddI, carried[0], variables[1])]

    (outer, inner), results = build_loop_nest(b, [n, n], [n, n], [n, n], [n], body)
    verify(module)
    assert results == outer.results
    assert inner.init_args == outer.iter_args
    assert outer.body.terminator.operands == inner.results


def test_an_if_takes_its_types_from_its_arms():
    module, b, n, c = empty_function()
    choice = build_if(b, c, lambda b: [n], lambda b: [b.value(arith.MulI, n, n)])
    loop = build_while(b, choice.results, [index], lambda b, args: (c, args), lambda b, args: args)
    verify(module)
    assert choice.result_types == loop.result_types == [index]


def test_added_iter_args_carry_what_is_yielded():
    module, rw, n, _ = empty_function()
    [loop], _ = build_loop_nest(rw, [n], [n], [n])
    square = Rewriter(loop.body.terminator).op(arith.MulI, n, n)
    new = add_iter_args(rw, loop, [n], lambda b, args: square.results)
    verify(module)
    assert module.find_all(scf.For) == [new]
    assert new.operands == [n] * 4
    assert new.body.terminator.operands == square.results
