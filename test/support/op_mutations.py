"""Small random changes to one op in memory. Each result can be written in the generic form."""

from functools import cache
from itertools import accumulate

from pyopt.ir import UNKNOWN_LOC, Block, IRError, Region
from pyopt.ir.attributes import DenseArrayAttr
from pyopt.ir.core import create_op, with_attr
from pyopt.parser.file import parse_attribute
from pyopt.spec.builder import Builder
from pyopt.spec.declaration import declaration_of, segment_sizes
from pyopt.spec.fields import ONE
from pyopt.spec.op import unregistered_op
from pyopt.spec.registry import OPS, dialect_modules, load_whole_dialect, op_named
from support import mutations

SEGMENTS = "operandSegmentSizes"


@cache
def _parse(text):
    try:
        return parse_attribute(text)
    except IRError:
        return None


def _near(rng, attr, pool):
    """An attribute or type that differs a little from `attr`, or one from the pool."""
    edits = [mutations.change_number, mutations.reshape, mutations.drop_or_repeat_item]
    near = _parse(mutations.mutate(rng, str(attr), edits)) if rng.random() < 0.7 else None
    is_new = type(near) is type(attr) and near is not attr
    return near if is_new else _parse(rng.choice(pool))


def _source(op, type):
    cast = op_named("builtin.unrealized_conversion_cast")
    return Builder(op).generic(cast, [], [type], {}).results[0]


def retype(rng, op):
    """One of its values, or all that share a type."""
    values = [*op.operands, *op.results, *[arg for region in op.regions for arg in region.args]]
    if not values:
        return
    chosen = rng.choice(values)
    old, new = chosen.type, _near(rng, chosen.type, mutations.TYPES)
    changed = [v for v in values if v.type is old] if rng.random() < 0.5 else [chosen]
    outside = list(op.operands)
    op.set_operands([_source(op, new) if value in changed else value for value in outside])
    for value in changed:
        if value not in outside:
            value.type = new


def change_attribute(rng, op):
    declared = declaration_of(op.info)
    key = rng.choice(sorted({*op.attrs, *declared.inherent} or {"note"}))
    if key.isprintable():
        new = _near(rng, op.attrs.get(key), mutations.ATTRIBUTES)
        op.attrs = with_attr(
            op.attrs, key, declared.defaults.get(key) if rng.random() < 0.15 else new
        )


def change_operands(rng, op):
    """Drops or adds one, and keeps the segment sizes true."""
    operands = list(op.operands)
    segments = op.attrs.get(SEGMENTS)
    sizes = list(segments.values) if isinstance(segments, DenseArrayAttr) else [len(operands)]
    group = rng.randrange(len(sizes))
    place = sum(sizes[:group]) + rng.randrange(sizes[group] or 1)
    if sizes[group] and rng.random() < 0.6:
        del operands[place]
        sizes[group] -= 1
    else:
        operands.insert(place, rng.choice([*operands, _source(op, _parse("index"))]))
        sizes[group] += 1
    op.set_operands(operands)
    if isinstance(segments, DenseArrayAttr):
        op.set_attr(SEGMENTS, DenseArrayAttr.get(sizes, segments.element))


def change_results(rng, op):
    types = [result.type for result in op.results]
    types = types[:-1] if rng.random() < 0.6 else [*types, *(types[-1:] or [_parse("index")])]
    regions, op.regions = op.regions, ()
    new = create_op(op.info, [*op.operands], types, op.attrs, regions, op.successors, op.loc, 0)
    op.block.insert(new, op)
    for old in op.results:
        kept = old.index < len(types)
        old.replace_uses(new.results[old.index] if kept else _source(new, old.type))
    op.erase()


def change_block(rng, op):
    """Adds or drops an argument, drops the terminator, or adds an empty block."""
    blocks = [block for region in op.regions for block in region.blocks]
    block = rng.choice(blocks) if blocks else op.block
    roll = rng.random()
    if roll < 0.3:
        block.add_arg(_parse("index"), op.loc)
    elif roll < 0.7 and block.args and block.first_op:
        block.args[-1].replace_uses(_source(block.first_op, block.args[-1].type))
        block.args.pop()
    elif roll < 0.9 and block.last_op and not block.last_op.results:
        block.last_op.erase()
    else:
        (rng.choice(op.regions) if op.regions else block.region).insert(Block())


def mutate_op(rng, module):
    ops = module.walk()[1:]
    ops = [op for op in ops if op.name not in ("func.func", "func.return")] or ops
    changes = [retype, change_attribute, change_operands, change_results, change_block]
    if ops:
        rng.choices(changes, [8, 6, 3, 1, 1])[0](rng, rng.choice(ops))


def _intricacy(declared):
    hooks = declared.verify + declared.verify_types + declared.verify_regions
    return 1 + 4 * min(len(hooks), 2) * (1 + ("llvm" not in declared.info.name))


class Inventor:
    """Makes any op from its declaration, with types and attributes that its fields allow."""

    def __init__(self, modules):
        ops = [op for module in modules for op in module.walk()]
        seen = [attr for op in ops for attr in op.attrs.values()]
        self.attrs = list(dict.fromkeys([*map(_parse, mutations.ATTRIBUTES), *seen]))
        self.odd_types = [*map(_parse, mutations.TYPES)]
        self.types = list(dict.fromkeys(v.type for op in ops for v in op.operands + op.results))
        self.fitting = cache(lambda check, pool: [*filter(check.accepts, getattr(self, pool))])
        for dialect in dialect_modules():
            load_whole_dialect(dialect)
        self.names = sorted(OPS)
        self.weights = list(accumulate(_intricacy(declaration_of(OPS[n])) for n in self.names))

    def _type(self, rng, constraint, used):
        pools = [[*filter(constraint.accepts, used)]] * 2
        pools += [self.fitting(constraint, "odd_types"), self.fitting(constraint, "types")]
        used.append(rng.choice(rng.choice([*filter(None, pools)] or [self.odd_types])))
        return used[-1]

    def add_op(self, rng, block):
        declared = declaration_of(OPS[rng.choices(self.names, cum_weights=self.weights)[0]])
        attrs, used, groups = dict(declared.defaults), [], []
        for fields in declared.operands, declared.results:
            sizes = [1 if field.arity == ONE else rng.randint(0, field.arity) for field in fields]
            repeated = [f for f, size in zip(fields, sizes, strict=True) for _ in range(size)]
            groups.append([self._type(rng, field.constraint, used) for field in repeated])
            if fields and fields[0].segments:
                attrs[fields[0].segments] = segment_sizes(sizes)
        for prop in declared.props.values():
            if (prop.required or rng.random() < 0.3) and self.fitting(prop.kind, "attrs"):
                attrs[prop.key] = rng.choice(self.fitting(prop.kind, "attrs"))
        operands = [block.add_arg(type) for type in groups[0]]
        regions = tuple(self._region(rng, declared, used) for _ in declared.regions)
        op = create_op(declared.info, operands, groups[1], attrs, regions, (), block.parent.loc, 0)
        block.insert(op, block.first_op)
        return op

    def _region(self, rng, declared, used):
        if rng.random() < 0.2:
            return Region()
        block = Block()
        args = [block.add_arg(rng.choice(used or self.odd_types)) for _ in range(rng.randint(0, 2))]
        name = declared.implicit_terminator or f"{declared.info.dialect}.yield"
        last = OPS.get(name) or unregistered_op("test.end")
        block.insert(create_op(last, args[rng.randint(0, 2) :], [], {}, (), (), UNKNOWN_LOC, 0))
        return Region.of(block)
