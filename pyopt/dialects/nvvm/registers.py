"""PTX's special registers."""

from pyopt.dialects._devices import FixedRegister, RangedRegister, Register
from pyopt.spec.op import declare_op

REGISTERS: dict[str, type[Register]] = {}


def declare_register(base: type[Register], name: str, summary: str, since: int = 0) -> None:
    full = "nvvm.read.ptx.sreg." + name
    intrinsic = "llvm." + full.replace(".smem.", "_smem_")
    REGISTERS[name] = declare_op(base, full, summary + ".", intrinsic=intrinsic, since=since)


for _axis in "xyz":
    for _stem, _summary, _since in (
        ("tid", "The thread's position in its block", 0),
        ("ntid", "The number of threads in a block", 0),
        ("ctaid", "The block's position in the grid", 0),
        ("nctaid", "The number of blocks", 0),
        ("clusterid", "The cluster's position in the grid", 90 * (_axis == "x")),
        ("nclusterid", "The number of clusters", 0),
        ("cluster.ctaid", "The block's position in its cluster", 90),
        ("cluster.nctaid", "The number of blocks in a cluster", 90 * (_axis != "z")),
    ):
        declare_register(RangedRegister, f"{_stem}.{_axis}", f"{_summary}, along {_axis}", _since)
declare_register(RangedRegister, "laneid", "The thread's position in its warp")
declare_register(RangedRegister, "warpsize", "The number of threads in a warp")
declare_register(RangedRegister, "warpid", "The warp's number in its block")
declare_register(RangedRegister, "nwarpid", "The limit on warps' numbers")
declare_register(RangedRegister, "smid", "The multiprocessor's number")
declare_register(RangedRegister, "nsmid", "The limit on multiprocessors' numbers")
declare_register(RangedRegister, "gridid", "The launch's number")
declare_register(RangedRegister, "cluster.ctarank", "The block's number in its cluster", 90)
declare_register(RangedRegister, "cluster.nctarank", "The number of blocks in a cluster")
for _relation in "eq", "ge", "gt", "le", "lt":
    declare_register(
        FixedRegister, f"lanemask.{_relation}", "A mask of lanes, compared with this one"
    )
for _kind in "total", "dynamic", "aggr":
    declare_register(FixedRegister, f"{_kind}.smem.size", "A size of shared memory, in bytes")
for _name in "clock", "clock64", "globaltimer", "globaltimer.lo":
    declare_register(Register, _name, "A counter of cycles or nanoseconds")
