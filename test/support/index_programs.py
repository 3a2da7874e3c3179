"""Random functions of affine index arithmetic: maps, extrema, and digits in a basis."""

import random

INPUTS = ["%x", "%y", "%z"]


def random_expr(rng, leaves, depth, divisors=()):
    """`divisors` are positive leaves that it may multiply and divide by."""
    if not depth or rng.random() < 0.15:
        return rng.choice([*leaves, str(rng.randint(-4, 8))])
    operator = rng.choice(["+", "+", "-", "*", "mod", "floordiv", "ceildiv"])
    left = random_expr(rng, leaves, depth - 1, divisors)
    if operator in "+-":
        return f"({left} {operator} {random_expr(rng, leaves, depth - 1, divisors)})"
    return f"({left} {operator} {rng.choice([*divisors, *divisors, 2, 3, 4, 8])})"


def _map(rng, values, results):
    operands = [rng.choice(values) for _ in range(3)]
    exprs = ", ".join(
        random_expr(rng, ["d0", "d1", "s0"], rng.randint(0, 2)) for _ in range(results)
    )
    return f"affine_map<(d0, d1)[s0] -> ({exprs})>({operands[0]}, {operands[1]})[{operands[2]}]"


def _basis(rng, count):
    return [rng.choice(["1", "2", "2", "3", "4", "6", "%size", "%c2"]) for _ in range(count)]


def index_function(seed):
    """`@f(%x, %y, %z, %size)` returns 4 indices, for any inputs and a positive `%size`."""
    rng = random.Random(seed)
    lines = [f"%c{number} = arith.constant {number} : index" for number in (0, 2)]
    values = [*INPUTS, *INPUTS, "%c0", "%c2"]
    digits, basis = [], []
    for number in range(rng.randint(2, 6)):
        name, kind = (
            f"%v{number}",
            rng.choice(["apply", "min", "max", "split", "split", "join", "join"]),
        )
        if kind == "split":
            is_inverse = bool(basis) and rng.random() < 0.5
            basis = _basis(rng, rng.randint(1, 2)) + (basis[1:] if is_inverse else _basis(rng, 1))
            digits = [f"{name}#{position}" for position in range(len(basis))]
            listed, types = ", ".join(basis[1:]), ", ".join(["index"] * len(basis))
            text = f"affine.delinearize_index {values[-1]} into ({listed}) : {types}"
            lines.append(f"{name}:{len(basis)} = {text}")
            values += digits
        elif kind == "join" and digits:
            # The digits of a split are within their sizes, but for the first.
            start = rng.randint(0, len(digits) - 1)
            disjoint = "disjoint" if start and rng.random() < 0.7 else ""
            extra = [rng.choice(values)] * (not disjoint and rng.random() < 0.5)
            joined = digits[start:] + extra
            sizes = basis[start + (not disjoint) :] + _basis(rng, len(extra))
            text = f"[{', '.join(joined)}] by ({', '.join(sizes)})"
            lines.append(f"{name} = affine.linearize_index {disjoint} {text} : index")
            values.append(name)
        else:
            kind = "apply" if kind == "join" else kind
            results = 1 if kind == "apply" else rng.randint(1, 3)
            lines.append(f"{name} = affine.{kind} {_map(rng, values[-6:], results)}")
            values.append(name)
    body, types = "\n".join(lines), "index, index, index, index"
    return f"""
func.func @f{seed}(%x: index, %y: index, %z: index, %size: index) -> ({types}) {{
{body}
return {", ".join(values[-4:])} : {types}
}}"""
