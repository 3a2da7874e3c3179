"""Sparse tensors: how they are stored, and the ops that build, walk and combine them."""

from pyopt.dialects.sparse_tensor.encoding import DimSlice as DimSlice
from pyopt.dialects.sparse_tensor.encoding import Encoding as Encoding
from pyopt.dialects.sparse_tensor.iteration_ops import *
from pyopt.dialects.sparse_tensor.levels import LevelType as LevelType
from pyopt.dialects.sparse_tensor.semiring_ops import *
from pyopt.dialects.sparse_tensor.sparse_type import SparseType as SparseType
from pyopt.dialects.sparse_tensor.sparse_type import encoding_of as encoding_of
from pyopt.dialects.sparse_tensor.storage_ops import *
from pyopt.dialects.sparse_tensor.tensor_ops import *
from pyopt.dialects.sparse_tensor.types import IteratorType as IteratorType
from pyopt.dialects.sparse_tensor.types import IterSpaceType as IterSpaceType
from pyopt.dialects.sparse_tensor.types import SpecifierType as SpecifierType
