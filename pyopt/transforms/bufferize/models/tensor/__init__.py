from pyopt.transforms.bufferize.models.tensor import creation as creation
from pyopt.transforms.bufferize.models.tensor import indexing as indexing
from pyopt.transforms.bufferize.models.tensor import shaping as shaping
