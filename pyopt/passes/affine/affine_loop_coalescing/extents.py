from pyopt.analysis.known_bounds import is_at_least
from pyopt.dialects.affine.applied import Applied
from pyopt.ir import Operation


def needs_clamping(extents: list[Applied], outermost: Operation) -> list[bool]:
    """Which extents to raise to 0, lest two negative ones multiply to a positive trip count."""
    doubtful = [not is_at_least(extent, 0, outermost) for extent in extents]
    return doubtful if sum(doubtful) > 1 else [False] * len(extents)
