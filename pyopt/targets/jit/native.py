"""The part of the runtime that is compiled, because it is hot or takes types that ctypes lacks."""

BFLOAT_HELPERS = ("__truncsfbf2", "__truncdfbf2")
"""LLVM's code generator calls these to round to bfloat."""

NAMES = ("memrefCopy", *BFLOAT_HELPERS)

SOURCE = """
%unranked = type { i64, ptr }
%ranked = type { ptr, ptr, i64, [0 x i64] }

define void @memrefCopy(i64 %width, ptr %source, ptr %target) {
  %rank = load i64, ptr %source
  %from = call { ptr, ptr, ptr } @open(ptr %source, i64 %width)
  %to = call { ptr, ptr, ptr } @open(ptr %target, i64 %width)
  %from.data = extractvalue { ptr, ptr, ptr } %from, 0
  %sizes = extractvalue { ptr, ptr, ptr } %from, 1
  %from.strides = extractvalue { ptr, ptr, ptr } %from, 2
  %to.data = extractvalue { ptr, ptr, ptr } %to, 0
  %to.strides = extractvalue { ptr, ptr, ptr } %to, 2
  call void @copy(i64 %width, i64 %rank, ptr %sizes, ptr %from.data, ptr %from.strides,
                  ptr %to.data, ptr %to.strides)
  ret void
}

; The first element, the sizes and the strides of an unranked memref.
define internal { ptr, ptr, ptr } @open(ptr %memref, i64 %width) {
  %pair = load %unranked, ptr %memref
  %rank = extractvalue %unranked %pair, 0
  %descriptor = extractvalue %unranked %pair, 1
  %head = load %ranked, ptr %descriptor
  %aligned = extractvalue %ranked %head, 1
  %offset = extractvalue %ranked %head, 2
  %bytes = mul i64 %offset, %width
  %data = getelementptr i8, ptr %aligned, i64 %bytes
  %sizes = getelementptr %ranked, ptr %descriptor, i32 0, i32 3
  %strides = getelementptr i64, ptr %sizes, i64 %rank
  %one = insertvalue { ptr, ptr, ptr } poison, ptr %data, 0
  %two = insertvalue { ptr, ptr, ptr } %one, ptr %sizes, 1
  %all = insertvalue { ptr, ptr, ptr } %two, ptr %strides, 2
  ret { ptr, ptr, ptr } %all
}

; Loops over the outermost of %rank dimensions. A contiguous innermost one is moved whole.
define internal void @copy(i64 %width, i64 %rank, ptr %sizes, ptr %from, ptr %from.strides,
                           ptr %to, ptr %to.strides) {
entry:
  %is.scalar = icmp eq i64 %rank, 0
  br i1 %is.scalar, label %whole, label %dimension
dimension:
  %size = load i64, ptr %sizes
  %from.stride = load i64, ptr %from.strides
  %to.stride = load i64, ptr %to.strides
  %is.last = icmp eq i64 %rank, 1
  %from.dense = icmp eq i64 %from.stride, 1
  %to.dense = icmp eq i64 %to.stride, 1
  %dense = and i1 %from.dense, %to.dense
  %is.row = and i1 %is.last, %dense
  br i1 %is.row, label %whole, label %test
whole:
  %count = phi i64 [ 1, %entry ], [ %size, %dimension ]
  %length = mul i64 %count, %width
  call void @llvm.memmove.p0.p0.i64(ptr %to, ptr %from, i64 %length, i1 false)
  ret void
test:
  %i = phi i64 [ 0, %dimension ], [ %next, %step ]
  %more = icmp slt i64 %i, %size
  br i1 %more, label %step, label %done
step:
  %scale = mul i64 %i, %width
  %from.bytes = mul i64 %scale, %from.stride
  %to.bytes = mul i64 %scale, %to.stride
  %from.part = getelementptr i8, ptr %from, i64 %from.bytes
  %to.part = getelementptr i8, ptr %to, i64 %to.bytes
  %inner.rank = sub i64 %rank, 1
  %inner.sizes = getelementptr i64, ptr %sizes, i64 1
  %inner.from = getelementptr i64, ptr %from.strides, i64 1
  %inner.to = getelementptr i64, ptr %to.strides, i64 1
  call void @copy(i64 %width, i64 %inner.rank, ptr %inner.sizes, ptr %from.part, ptr %inner.from,
                  ptr %to.part, ptr %inner.to)
  %next = add i64 %i, 1
  br label %test
done:
  ret void
}

; To nearest, with ties to even. A NaN stays one.
define bfloat @__truncsfbf2(float %x) {
  %bits = bitcast float %x to i32
  %high = lshr i32 %bits, 16
  %odd = and i32 %high, 1
  %bias = add i32 %odd, 32767
  %sum = add i32 %bits, %bias
  %rounded = lshr i32 %sum, 16
  %quiet = or i32 %high, 64
  %is.nan = fcmp uno float %x, %x
  %chosen = select i1 %is.nan, i32 %quiet, i32 %rounded
  %half = trunc i32 %chosen to i16
  %result = bitcast i16 %half to bfloat
  ret bfloat %result
}

; By way of a float that is rounded to odd, so that rounding twice gives what rounding once would.
define bfloat @__truncdfbf2(double %x) {
  %near = fptrunc double %x to float
  %back = fpext float %near to double
  %x.size = call double @llvm.fabs.f64(double %x)
  %back.size = call double @llvm.fabs.f64(double %back)
  %grew = fcmp ogt double %back.size, %x.size
  %inexact = fcmp one double %back, %x
  %excess = zext i1 %grew to i32
  %sticky = zext i1 %inexact to i32
  %bits = bitcast float %near to i32
  %truncated = sub i32 %bits, %excess
  %odd = or i32 %truncated, %sticky
  %float = bitcast i32 %odd to float
  %result = call bfloat @__truncsfbf2(float %float)
  ret bfloat %result
}
"""
