from __future__ import annotations

from typing import TYPE_CHECKING, ClassVar, cast

from pyopt.dialects._prefetch import Prefetching
from pyopt.dialects.affine import hooks
from pyopt.dialects.affine.applied import Applied, map_of
from pyopt.dialects.affine.validity import is_valid_dim
from pyopt.ir import AffineMap, Attribute, MemRefType, Type, Value, VectorType, i32, index
from pyopt.ir.traits import NORMALIZABLE
from pyopt.spec.constraints import ANY, ANY_MEMREF, INDEX, MEMREF, VECTOR, container_of
from pyopt.spec.effects import READ, WRITE, Effect
from pyopt.spec.fields import Operand, Operands, Prop, Result
from pyopt.spec.kinds import MAP_ATTR
from pyopt.spec.op import Op

if TYPE_CHECKING:
    from pyopt.parser.parser import OpState, Parser
    from pyopt.printer.printer import Printer

_VECTOR = container_of(VECTOR.where(lambda type: type.rank > 0, "vector"), ANY)


class Subscripted(Op, traits=NORMALIZABLE):
    """Follows each memref operand with the inputs of a map that gives its subscripts."""

    map_keys: ClassVar[tuple[str, ...]] = ("map",)
    first_memref: ClassVar[int] = 0

    def memref_positions(self) -> list[int]:
        """Among the operands, one for each of `map_keys`."""
        positions = [self.first_memref]
        for key in self.map_keys[:-1]:
            positions.append(positions[-1] + 1 + map_of(self, key).input_count)
        return positions

    def element(self, number: int = 0) -> tuple[Value, Applied]:
        """A memref and its subscripts."""
        position = self.memref_positions()[number]
        map = map_of(self, self.map_keys[number])
        inputs = self.operands[position + 1 : position + 1 + map.input_count]
        return self.operands[position], Applied(map, inputs)

    def set_element(self, memref: Value, subscripts: Applied, number: int = 0) -> None:
        position = self.memref_positions()[number]
        key = self.map_keys[number]
        rest = self.operands[position + 1 + map_of(self, key).input_count :]
        self.set_operands([*self.operands[:position], memref, *subscripts.operands, *rest])
        self.set_attr(key, subscripts.map)


class Access(Subscripted):
    """A load or a store."""

    map = Prop(MAP_ATTR)
    verify = hooks.verify_subscripts

    if TYPE_CHECKING:
        memref: Operand
        indices: Operands

    @property
    def subscripts(self) -> Applied:
        return Applied(self.map, self.operands[self.first_memref + 1 :])

    @property
    def memref_type(self) -> MemRefType:
        return cast(MemRefType, self.memref.type)

    @property
    def value_type(self) -> Type:
        """Of what it reads or writes."""
        return (self.results or self.operands)[0].type

    @property
    def extents(self) -> list[int]:
        """How many elements it spans in each dimension of the memref."""
        type, rank = self.value_type, self.memref_type.rank
        is_block = isinstance(type, VectorType) and type is not self.memref_type.element
        shape = cast(VectorType, type).shape if is_block else ()
        return [*[1] * rank, *shape][len(shape) :]

    def _check_vector(self, type: Type) -> None:
        hooks.check_subscript_counts(self, self.first_memref)
        if cast(VectorType, type).element is not self.memref_type.element:
            raise self.error("requires memref and vector types of the same elemental type")


class Read(Access):
    memref = Operand(ANY_MEMREF, effects=READ)
    indices = Operands(INDEX)
    result = Result()


class Write(Access):
    value = Operand()
    memref = Operand(ANY_MEMREF, effects=WRITE)
    indices = Operands(INDEX)
    first_memref = 1


class Load(Read, name="affine.load"):
    """Reads one element."""

    parse = staticmethod(hooks.parse_load)
    print = hooks.print_load
    verify_types = hooks.verify_load


class Store(Write, name="affine.store"):
    """Writes one element."""

    parse = staticmethod(hooks.parse_store)
    print = hooks.print_store
    verify_types = hooks.verify_store


class VectorLoad(Read, name="affine.vector_load"):
    """Reads the block of elements that starts at the subscripts, as a vector."""

    result = Result(_VECTOR)
    parse = staticmethod(hooks.parse_vector_load)

    def print(self, p: Printer) -> None:
        hooks.print_load(self, p)
        p.write(f", {p.text(self.result.type)}")

    def verify_types(self) -> None:
        self._check_vector(self.result.type)


class VectorStore(Write, name="affine.vector_store"):
    """Writes a vector to the block of elements that starts at the subscripts."""

    value = Operand(_VECTOR)
    parse = staticmethod(hooks.parse_vector_store)

    def print(self, p: Printer) -> None:
        hooks.print_store(self, p)
        p.write(f", {p.text(self.value.type)}")

    def verify_types(self) -> None:
        self._check_vector(self.value.type)


class Prefetch(Subscripted, Prefetching, name="affine.prefetch"):
    """Hints that an element will soon be read or written."""

    memref = Operand(ANY_MEMREF)
    indices = Operands(INDEX)
    map = Prop(MAP_ATTR)

    @classmethod
    def parse(cls, p: Parser, state: OpState) -> None:
        state.set_attr("map", hooks.parse_element(p, state))
        p.expect(",")
        state.set_prop("is_write", *cls.access.parse(p))
        for token in (",", "locality", "<"):
            p.expect(token)
        state.set_attr("localityHint", p.attribute_of_type(i32))
        p.expect(">")
        p.expect(",")
        state.set_prop("is_data_cache", *cls.cache.parse(p))
        hooks.parse_memref_type(p, state, 0)

    def print(self, p: Printer) -> None:
        p.write(" ")
        hooks.write_element(p, self, 0, self.map)
        p.write(f", {'write' if self.is_write else 'read'}, locality<{self.locality_hint}>, ")
        p.write("data" if self.is_data_cache else "instr")
        hooks.write_memref_type(p, self, 0, 4)

    def verify(self) -> None:
        if len(self.map.results) != cast(MemRefType, self.memref.type).rank:
            raise self.error("affine.prefetch affine map num results must equal memref rank")
        if self.map.input_count != len(self.indices):
            raise self.error("too few operands")
        if not all(is_valid_dim(value, self) for value in self.indices):
            raise self.error("index must be a valid dimension or symbol identifier")


class Dma(Subscripted):
    """Its maps are plain attributes, named by `map_keys`: `attrs={"tag_map": map}`."""

    arguments = Operands()

    @property
    def tag(self) -> tuple[Value, Applied]:
        return self.element(len(self.map_keys) - 1)

    @property
    def sizes(self) -> list[Value]:
        """The number of elements; then, if strided, the stride and the elements in each."""
        start = self.memref_positions()[-1] + 1 + map_of(self, "tag_map").input_count
        return self.operands[start:]

    @classmethod
    def parse(cls, p: Parser, state: OpState) -> None:
        memrefs = []
        for key in cls.map_keys:
            position = len(state.operands)
            state.set_attr(key, hooks.parse_element(p, state))
            memrefs.append(state.operands[position])
            p.expect(",")
        is_start = len(memrefs) > 1
        sizes = p.separated(p.operand) if is_start else [p.operand()]
        if len(sizes) not in (1, 3):
            raise p.op_error("expected two stride related operands", state.position)
        state.operands += p.resolve_all(sizes, index)
        p.expect(":")
        types = p.types() if is_start else [p.type()]
        if len(types) != len(memrefs):
            raise p.op_error("expected three types", state.position)
        if not (is_start or MEMREF.accepts(types[0])):
            raise p.op_error("expected tag to be of memref type", state.position)
        p.resolve_all(memrefs, types)

    def print(self, p: Printer) -> None:
        positions = self.memref_positions()
        for position, key in zip(positions, self.map_keys, strict=True):
            p.write(" ")
            hooks.write_element(p, self, position, map_of(self, key))
            p.write(",")
        p.write(f" {p.names(self.sizes)} : {p.types_of([self.operands[n] for n in positions])}")

    def verify_types(self) -> None:
        maps: list[Attribute | None] = [self.attrs.get(key) for key in self.map_keys]
        for key, map in zip(self.map_keys, maps, strict=True):
            if not isinstance(map, AffineMap):
                raise self.error(f"requires an affine map attribute named '{key}'")
        is_start = len(maps) > 1
        if len(self.sizes) not in ((1, 3) if is_start else (1,)):
            raise self.error("incorrect number of operands")
        roles = ("source", "destination", "tag")[-len(maps) :]
        for role, position in zip(roles, self.memref_positions(), strict=True):
            if not MEMREF.accepts(self.operands[position].type):
                raise self.error(f"expected DMA {role} to be of memref type")

    def verify(self) -> None:
        for number, key in enumerate(self.map_keys):
            subject = f"{key[:3]} index" if len(self.map_keys) > 1 else "index"
            for value in self.element(number)[1].operands:
                if value.type is not index:
                    raise self.error(f"{subject} to {self.info.short_name} must have 'index' type")
                if not is_valid_dim(value, self):
                    raise self.error(f"{subject} must be a valid dimension or symbol identifier")


class DmaStart(Dma, name="affine.dma_start"):
    """Starts copying elements from one memref to another, and signals a tag when done."""

    map_keys = ("src_map", "dst_map", "tag_map")

    @property
    def source(self) -> tuple[Value, Applied]:
        return self.element(0)

    @property
    def destination(self) -> tuple[Value, Applied]:
        return self.element(1)

    def effects(self) -> list[Effect]:
        source, destination, tag = [self.operands[n] for n in self.memref_positions()]
        return [Effect(READ, source), Effect(WRITE, destination), Effect(READ, tag)]


class DmaWait(Dma, name="affine.dma_wait"):
    """Waits until the copy that has this tag is done."""

    map_keys = ("tag_map",)
