"""Names for new symbols: `stem`, and if that is taken, `stem_0`, `other_1`, `stem_2` and so on."""

from __future__ import annotations

from collections.abc import Callable
from typing import Final

from pyopt.ir.attribute import to_bytes
from pyopt.ir.batching import Abandoned, current_batch
from pyopt.ir.core import Operation

TAG_START: Final = "$pyopt$"
TAG_LENGTH: Final = len(TAG_START) + 32


class NumberedNames:
    """For one run of a pass on one symbol table. As in mlir-opt, all stems share one counter.

    The number depends on the functions before, so in a batch a tag stands in for it until the end.
    """

    def __init__(
        self, table: Operation | None, is_taken: Callable[[str], bool], backwards: bool = False
    ) -> None:
        batch = current_batch.get()
        self.batch = batch if batch is not None and table is batch.module else None
        if self.batch is not None and any(r[0] == self.batch.step for r in self.batch.requests):
            raise Abandoned  # a second counter in one pass
        self.is_taken = is_taken
        self.backwards = backwards
        self.count = 0

    def new(self, stem: str, content: object = None) -> str:
        """Batches that ask with `content` of the same text get the same name."""
        batch = self.batch
        if batch is not None:
            from hashlib import blake2b

            own = (batch.number, len(batch.requests)) if content is None else content
            digest = blake2b(to_bytes(f"{batch.step} {stem} {own}"), digest_size=16)
            batch.requests.append(
                (batch.step, self.backwards, stem, TAG_START + digest.hexdigest())
            )
            return stem + batch.requests[-1][3]
        name = stem
        while self.is_taken(name):
            name = f"{stem}_{self.count}"
            self.count += 1
        return name
