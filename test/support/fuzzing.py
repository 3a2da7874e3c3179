"""A seeded fuzzer. Each input must work or get a diagnostic: no traceback, hang or invalid output.

For a long run, in test/: `python -m support.fuzzing SEED COUNT [FILE.mlir ...]`.
"""

import contextlib
import io
import random
import re
import signal
import sys
import traceback
from pathlib import Path
from typing import NamedTuple

import pyopt
from pyopt.dialects import func
from pyopt.ir import FunctionType, clone_op
from pyopt.ir.diagnostics import IRError, handling
from pyopt.parser.pipeline import parse_pipeline
from pyopt.passes.manager import PassManager
from pyopt.passes.options import UsageError
from pyopt.passes.pipeline import Pipeline
from pyopt.passes.registry import find_pass, is_pass, pass_names
from pyopt.spec.verifier import verify
from support.mutations import FOR_ANY_TEXT, NUMBERS, mutate
from support.op_mutations import Inventor, mutate_op

LIT = Path(__file__).parents[1] / "lit"
LARGEST_SEED = 2500  # characters


class Seed(NamedTuple):
    text: str
    pipelines: list[str]  # those that it was written for


class Fault(NamedTuple):
    kind: str
    text: str
    passes: str
    trace: str

    @property
    def is_crash(self):
        """A traceback or a hang. The other faults are often mlir-opt's too: compare the two."""
        return "WrongOutput" not in self.trace


class Hang(BaseException):
    pass


class WrongOutput(Exception):
    pass


def parse(text):
    try:
        return pyopt.parse(text, allow_unregistered=True)
    except IRError:
        return None


def is_valid(module):
    try:
        module.verify()
    except IRError:
        return False
    return True


def pipeline_of(command):
    """`--a --b='x=1'` is `a,b{x=1}`."""
    whole = re.search(r"pass-pipeline=['\"]?builtin.module\((.*)\)", command)
    flags = re.findall(r"""(?:^| )--?([\w-]+)(?:=(?:'([^']*)'|"([^"]*)"|(\S*)))?""", command)
    steps = [f"{name}{{{''.join(options)}}}" for name, *options in flags if is_pass(name)]
    return whole[1] if whole else ",".join(steps)


def _alone(op):
    """The text of a function whose arguments are all that the op reads."""
    inside = op.walk()
    read = {v: None for user in inside for v in user.operands if not op.defines(v)}
    read = [v for v in read if v.producer is not op]
    module = parse(
        f"func.func @f({', '.join(f'%{n}: {v.type}' for n, v in enumerate(read))}) {{return}}"
    )
    if module is None:
        return None
    block = module["f"].regions[0].entry
    block.insert(clone_op(op, dict(zip(read, block.args, strict=True))), block.last_op)
    return module


def _pieces(module, seen):
    """The module, each of its functions, and each op whose name and attribute names are new."""
    yield module
    children = module.op.regions[0].entry.ops
    for child in children if len(children) > 1 else ():
        piece = parse("module {}")
        piece.op.regions[0].entry.insert(clone_op(child, {}))
        yield piece
    for op in module.walk():
        key = (op.name, *op.attrs, *[type(v.type) for v in op.operands[:3]])
        if key not in seen and not op.successors and not isinstance(op, func.Func):
            seen.add(key)
            yield _alone(op)


def seeds_of(text, pipelines, seen):
    """Small valid inputs cut from a file, in custom and in generic form."""
    for chunk in text.split("// -----"):
        module = parse(chunk)
        for piece in filter(None, _pieces(module, seen)) if module else ():
            with contextlib.suppress(IRError):  # it needs its surroundings
                forms = [piece.text(), piece.text(generic=True)] if len(piece.walk()) < 40 else []
                yield from [Seed(form, pipelines) for form in forms if len(form) < LARGEST_SEED]


def lit_seeds(files):
    seen = set()
    texts = [Path(file).read_text(errors="replace") for file in files]
    with handling(lambda diagnostic: None):
        return [
            seed
            for text in texts
            for seed in seeds_of(text, [*map(pipeline_of, re.findall("RUN:(.*)", text))], seen)
        ]


def random_pass(rng):
    """Any pass, with edge values for some of its options."""
    info = find_pass(rng.choice(pass_names()))
    given = []
    for option in info.options:
        if rng.random() < 0.25:
            pool = {bool: ["true", "false"], str: ["", "x"]}.get(option.type, NUMBERS)
            values = rng.choices(option.choices or pool, k=rng.randint(1, 1 + 2 * option.is_list))
            given.append(f"{option.name}={','.join(map(str, values))}")
    return f"{info.name}{{{' '.join(given)}}}"


def check_round_trip(module):
    """The custom form must read back too, but as in mlir-opt it may drop what it cannot show."""
    generic = module.text(generic=True)
    for form, text in ("custom", module.text()), ("generic", generic):
        try:
            again = pyopt.parse(text, allow_unregistered=True)
        except IRError as error:
            problem = error.diagnostics[0].message
            raise WrongOutput(f"the {form} form does not read back: {problem}") from None
    for before, after in zip(
        generic.split("\n"), again.text(generic=True).split("\n"), strict=True
    ):
        if before != after:
            raise WrongOutput(f"the generic form changes {before.strip()}\nto {after.strip()}")


def check_passes(module, passes):
    pipeline = Pipeline()
    try:
        pipeline.extend(parse_pipeline(passes), nest=True)
    except (IRError, UsageError):
        return
    for step in pipeline.steps:
        alone = Pipeline()
        alone.steps.append(step)
        try:
            PassManager(verify_each=False).run(alone, module.op)
        except (IRError, UsageError):
            return
        try:
            verify(module.op)
        except IRError as error:
            names = ",".join(p.info.name for p in alone.passes())
            raise WrongOutput(f"{names} gives invalid IR: {error.diagnostics[0].message}") from None
    module.text()


class Fuzzer:
    weights = (30, 20, 30, 17, 3)

    def __init__(self, seeds, seed, patience=20.0):
        self.seeds = seeds
        self.rng = random.Random(seed)
        self.patience = patience  # seconds of processor time after which a step counts as hung
        self.inputs = self.valid = self.pass_runs = 0
        samples = self.rng.sample(seeds, min(len(seeds), 4000))
        self.inventor = Inventor([parse(sample.text) for sample in samples])
        self.faults = {}  # the shortest of each kind

    def attempt(self, action, text, passes=""):
        def give_up(*_):
            raise Hang

        previous = signal.signal(signal.SIGVTALRM, give_up)
        signal.setitimer(signal.ITIMER_VIRTUAL, self.patience)
        sink = io.TextIOWrapper(io.BytesIO(), errors="replace")
        try:
            with handling(str), contextlib.redirect_stdout(sink), contextlib.redirect_stderr(sink):
                return action()
        except (Exception, Hang) as error:
            signal.setitimer(signal.ITIMER_VIRTUAL, 0)
            shown = text if isinstance(text, str) else text()
            self.record(Fault(_kind(error, passes), shown, passes, traceback.format_exc(-5)))
        finally:
            signal.setitimer(signal.ITIMER_VIRTUAL, 0)
            signal.signal(signal.SIGVTALRM, previous)

    def record(self, fault):
        known = self.faults.get(fault.kind)
        if known is None or len(fault.text) < len(known.text):
            self.faults[fault.kind] = fault

    def run_passes(self, module, text, passes):
        self.pass_runs += 1
        self.attempt(lambda: check_passes(module, passes), text, passes)

    def mutate_text(self):
        seed = self.rng.choice(self.seeds)
        text = mutate(self.rng, seed.text)
        self.inputs += 1
        module = self.attempt(lambda: parse(text), text)
        if module is not None:
            self.use_valid_mutant(module, text, seed)

    def mutate_op(self):
        """Reaches the verifier's checks, which most changes to the text do not."""
        seed = self.rng.choice(self.seeds)
        original = parse(seed.text)
        for _ in range(5):
            module = original.clone()
            mutate_op(self.rng, module)
            self.inputs += 1
            if self.attempt(lambda m=module: is_valid(m), lambda m=module: m.text(generic=True)):
                self.use_valid_mutant(module, module.text(generic=True), seed)

    def invent_op(self):
        module = parse("func.func @f() { return }")
        function = module["f"]
        op = self.inventor.add_op(self.rng, function.body.entry)
        function.body.entry.last_op.set_operands(op.results)
        types = FunctionType.get(function.body.entry.arg_types, op.result_types)
        function.update(function_type=types)
        self.inputs += 1
        if self.attempt(lambda: is_valid(module), lambda: module.text(generic=True)):
            own = [name for name in pass_names() if op.info.dialect.split("_")[0] in name]
            text = module.text(generic=True)
            self.use_valid_mutant(module, text, Seed(text, [*own, "lower-to-llvm"]))

    def use_valid_mutant(self, module, text, seed):
        """It goes through the printer, its own passes, or any other."""
        self.valid += 1
        if self.rng.random() < 0.4:
            self.attempt(lambda: check_round_trip(module), text)
        choices = [self.rng.choice(seed.pipelines or ["cse"])] * 2 + ["canonicalize"]
        self.run_passes(module, text, self.rng.choice([*choices, random_pass(self.rng)]))

    def mutate_pipeline(self):
        seed = self.rng.choice(self.seeds)
        passes = self.rng.choice([*seed.pipelines, f"func.func({random_pass(self.rng)}),cse"])
        self.inputs += 1
        self.run_passes(parse(seed.text), seed.text, mutate(self.rng, passes, FOR_ANY_TEXT))

    def run_foreign_pass(self):
        text = self.rng.choice(self.seeds).text
        self.inputs += 1
        self.run_passes(parse(text), text, random_pass(self.rng))

    def run(self, count):
        steps = [
            self.mutate_text,
            self.mutate_op,
            self.invent_op,
            self.run_foreign_pass,
            self.mutate_pipeline,
        ]
        total = self.inputs + count
        while self.inputs < total:
            self.rng.choices(steps, self.weights)[0]()

    def report(self):
        return "\n".join(
            f"=== {kind}\n{passes}\n{text}\n{trace}"
            for kind, text, passes, trace in sorted(self.faults.values())
        )


def _kind(error, passes):
    if isinstance(error, WrongOutput):
        return re.sub(
            r"%\w+ = |\d+|(?<=\")\(.*|'[^']*<.*|(?<=.)'\w+'", "", str(error).split("\n")[0]
        )
    if isinstance(error, Hang | MemoryError):
        return f"{type(error).__name__} in {re.sub(r'{.*?}', '', passes) or 'reading or printing'}"
    frames = traceback.extract_tb(error.__traceback__)
    own = [f for f in frames if not re.search(r"pyopt/(ir|spec)/|/lib/", f.filename)]
    frame = frames[-1] if "/test/" in own[-1].filename or "/api/" in own[-1].filename else own[-1]
    return f"{frame.filename.rpartition('pyopt/')[2]}:{frame.lineno} {type(error).__name__}"


if __name__ == "__main__":
    fuzzer = Fuzzer(lit_seeds(sys.argv[3:] or sorted(LIT.rglob("*.mlir"))), int(sys.argv[1]))
    fuzzer.run(int(sys.argv[2]))
    print(fuzzer.report())
    print(f"{fuzzer.inputs} inputs, {fuzzer.valid} valid mutants, {len(fuzzer.faults)} faults")
    sys.exit(bool(fuzzer.faults))
