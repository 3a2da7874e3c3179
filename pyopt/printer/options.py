"""How IR is printed."""

from __future__ import annotations

from collections.abc import Callable

from pyopt.ir.core import Operation


class PrintOptions:
    """Each stands for one of the `--mlir-print-*` and `--mlir-elide-*` flags. A limit of -1 is none."""

    def __init__(
        self,
        *,
        generic: bool = False,
        debug_info: bool = False,
        pretty_debug_info: bool = False,
        local_scope: bool = False,
        skip_regions: bool = False,
        unique_ids: bool = False,
        value_users: bool = False,
        names_from_locations: bool = False,
        hex_above: int = 100,
        elide_elements_above: int = -1,
        elide_resources_above: int = -1,
        rename: Callable[[Operation], None] | None = None,
    ) -> None:
        self.generic = generic
        self.debug_info = debug_info
        self.pretty_debug_info = pretty_debug_info
        self.local_scope = local_scope
        self.skip_regions = skip_regions
        self.unique_ids = unique_ids or generic
        self.value_users = value_users
        self.names_from_locations = names_from_locations
        self.hex_above = hex_above
        self.elide_elements_above = elide_elements_above
        self.elide_resources_above = elide_resources_above
        self.rename = rename  # overrides the usual names of the values in an op

    @property
    def allow_segments(self) -> bool:
        """Whether a function's text is the same wherever it stands, but for aliases and numbers."""
        has_words = self.names_from_locations or not self.generic
        return not (
            (self.unique_ids and has_words) or self.skip_regions or self.value_users or self.rename
        )

    def as_generic(self) -> PrintOptions:
        """For IR that may be invalid."""
        return PrintOptions(
            generic=True,
            local_scope=self.local_scope,
            debug_info=self.debug_info,
            pretty_debug_info=self.pretty_debug_info,
            skip_regions=self.skip_regions,
            value_users=self.value_users,
            names_from_locations=self.names_from_locations,
            hex_above=self.hex_above,
            elide_elements_above=self.elide_elements_above,
            elide_resources_above=self.elide_resources_above,
        )

    def for_messages(self) -> PrintOptions:
        """For an op in a diagnostic."""
        options = self.as_generic()
        options.local_scope = True
        options.elide_elements_above = 16
        return options
