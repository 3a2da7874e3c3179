import re
import sys
from typing import Annotated, NamedTuple

from pyopt.ir import ArrayAttr, Attribute, Block, DenseAttr, ElementsAttr, Operation, Value
from pyopt.ir.attribute import to_bytes
from pyopt.passes.options import AtLeast
from pyopt.passes.registry import define_pass
from pyopt.printer.names import Namer
from pyopt.printer.options import PrintOptions

_MOST_ELEMENTS = 16


@define_pass(title="ViewOpGraph")
def view_op_graph(
    root: Operation,
    *,
    max_label_len: Annotated[int, "Cut attributes and types to this length", AtLeast(0)] = 20,
    print_attrs: Annotated[bool, "Show attributes"] = True,
    print_control_flow_edges: Annotated[bool, "Join each op to the next"] = False,
    print_data_flow_edges: Annotated[bool, "Join each value to its uses"] = True,
    print_result_types: Annotated[bool, "Show the types of results"] = True,
) -> None:
    """Print the ops as a Graphviz graph, to standard error.

    The IR does not change. To see the graph:

        pyopt in.mlir --view-op-graph 2>&1 >/dev/null | dot -Tsvg >graph.svg
    """
    Namer(PrintOptions()).name_all([root, *root.ancestors()][-1])
    graph = _Graph(root, max_label_len, print_attrs, print_result_types)
    graph.add_op(root, "  ")
    edges = graph.order_edges if print_control_flow_edges else []
    edges += graph.data_edges() if print_data_flow_edges else []
    lines = ["digraph G {", "  compound = true;", *graph.lines, *edges, "}", ""]
    sys.stderr.flush()
    sys.stderr.buffer.write(to_bytes("\n".join(lines)))
    sys.stderr.buffer.flush()


class _Node(NamedTuple):
    """An op with regions is a cluster, which edges reach through a blank node inside it."""

    number: int
    is_cluster: bool = False

    def end(self, port: str, side: str) -> str:
        return f"v{self.number}" + (f":{port}:{side}" if port and not self.is_cluster else "")


def _edge(tail: _Node, head: _Node, style: str, port: str = "") -> str:
    ends = ("lhead", head), ("ltail", tail)
    clipped = "".join(f"{key} = cluster_{n.number - 1}, " for key, n in ends if n.is_cluster)
    start, end = tail.end(port and "res_" + port, "s"), head.end(port and "arg_" + port, "n")
    return f"  {start} -> {end}[{clipped}style = {style}];"


def _port(value: Value) -> str:
    return value.printed_name[1:].replace("#", "_")


def _escaped(text: str) -> str:
    return re.sub(r'[{}<>|"\\\n]', lambda match: "\\" + match[0], text)


class _Graph:
    def __init__(self, root: Operation, longest: int, attrs: bool, types: bool) -> None:
        self.longest = longest
        self.shows_attrs = attrs
        self.shows_types = types
        names = dict.fromkeys(op.name for op in root.walk_post())
        self.hues = {name: position / len(names) for position, name in enumerate(names)}
        self.count = 0
        self.lines: list[str] = []
        self.order_edges: list[str] = []
        self.producers: dict[Value, _Node] = {}
        self.uses: list[tuple[Value, _Node]] = []

    def data_edges(self) -> list[str]:
        inside = [(value, user) for value, user in self.uses if value in self.producers]
        return [_edge(self.producers[value], user, "solid", _port(value)) for value, user in inside]

    def add_op(self, op: Operation, indent: str) -> _Node:
        if op.regions:
            types = self._cut(", ".join(map(str, op.result_types)))
            label = op.name + f" : ({types})" * self.shows_types
            node = self._open_cluster(_escaped(label) + self._attrs(op, "\\l", "\\l"), indent)
            for block in [block for region in op.regions for block in region.blocks]:
                self._add_block(block, indent + "  ")
            self.lines.append(indent + "}")
        else:
            colour = f'fillcolor = "{self.hues[op.name]:f} 0.3 0.95"'
            fields = f'{colour}, label = "{self._record(op)}", shape = Mrecord, style = filled'
            node = self._add_node(fields, indent)
        self.uses += [(operand, node) for operand in op.operands]
        self.producers.update(dict.fromkeys(op.results, node))
        return node

    def _add_block(self, block: Block, indent: str) -> None:
        self._open_cluster("", indent)
        for arg in block.args:
            fields = f'label = "{self._definition(arg)}", shape = Mrecord'
            self.producers[arg] = self._add_node(fields, indent + "  ")
        previous = None
        for op in block.ops:
            node = self.add_op(op, indent + "  ")
            self.order_edges += [_edge(previous, node, "dashed")] if previous else []
            previous = node
        self.lines.append(indent + "}")

    def _add_node(self, fields: str, indent: str) -> _Node:
        self.count += 1
        self.lines.append(f"{indent}v{self.count} [{fields}];")
        return _Node(self.count)

    def _open_cluster(self, label: str, indent: str) -> _Node:
        self.count += 1
        self.lines.append(f"{indent}subgraph cluster_{self.count} {{")
        anchor = self._add_node('label = " ", shape = plain', indent + "  ")
        self.lines.append(f'{indent}  label = "{label}";')
        return _Node(anchor.number, is_cluster=True)

    def _record(self, op: Operation) -> str:
        """Three rows: the operands, the op, and the results."""
        operands = "|".join(f"<arg_{_port(value)}> {value.printed_name}" for value in op.operands)
        results = "|".join(map(self._definition, op.results))
        middle = _escaped(op.name) + "\\l" + self._attrs(op, "\\l" * bool(op.attrs), "\\l")
        rows = [operands and f"{{{operands}}}", middle, results and f"{{{results}}}"]
        return "{" + "|".join(filter(None, rows)) + "}"

    def _definition(self, value: Value) -> str:
        type = " " + _escaped(self._cut(str(value.type))) if self.shows_types else ""
        return f"<res_{_port(value)}> {value.printed_name}{type}"

    def _attrs(self, op: Operation, opener: str, closer: str) -> str:
        if not self.shows_attrs:
            return ""
        rows = [f"{name}: {self._attribute(op.attrs[name])}" for name in sorted(op.attrs)]
        return opener + "".join(_escaped(row) + closer for row in rows)

    def _attribute(self, attr: Attribute) -> str:
        if isinstance(attr, DenseAttr) and attr.is_splat:
            return str(attr)
        if isinstance(attr, ElementsAttr) and attr.shaped.element_count > _MOST_ELEMENTS:
            return f"{'[' * attr.shaped.rank}...{']' * attr.shaped.rank} : {attr.shaped}"
        if isinstance(attr, ArrayAttr) and len(attr.children()) > _MOST_ELEMENTS:
            return "[...]"
        return self._cut(str(attr))

    def _cut(self, text: str) -> str:
        return text if len(text) <= self.longest else text[: self.longest] + "..."
