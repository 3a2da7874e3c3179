"""Vectors of any rank: rearranging, reducing, masking, loading and storing them."""

from pyopt.dialects.vector.compute_ops import *
from pyopt.dialects.vector.element_ops import *
from pyopt.dialects.vector.mask_ops import *
from pyopt.dialects.vector.memory_ops import *
from pyopt.dialects.vector.print_op import *
from pyopt.dialects.vector.shape_ops import *
from pyopt.dialects.vector.slice_ops import *
from pyopt.dialects.vector.transfer_ops import *
