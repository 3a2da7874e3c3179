"""A malloc that asks Linux to back large buffers with huge pages, as NumPy's does.

They take far fewer page faults to fill, and fewer TLB misses to read out of order.
"""

import mmap

NAME = "pyopt.malloc"
IS_AVAILABLE = hasattr(mmap, "MADV_HUGEPAGE")
_LARGE_BYTES = 4 << 20


def source() -> str:
    return f"""
declare ptr @malloc(i64)
declare i32 @madvise(ptr, i64, i32)

define ptr @{NAME}(i64 %size) {{
  %data = call ptr @malloc(i64 %size)
  %is.large = icmp uge i64 %size, {_LARGE_BYTES}
  %exists = icmp ne ptr %data, null
  %wanted = and i1 %is.large, %exists
  br i1 %wanted, label %advise, label %done
advise:
  %address = ptrtoint ptr %data to i64
  %page = and i64 %address, {-mmap.PAGESIZE}
  %start = inttoptr i64 %page to ptr
  call i32 @madvise(ptr %start, i64 %size, i32 {mmap.MADV_HUGEPAGE})
  br label %done
done:
  ret ptr %data
}}
"""
