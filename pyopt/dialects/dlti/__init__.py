"""Data layout and target information, as attributes."""

from pyopt.dialects.dlti.attributes import *
from pyopt.dialects.dlti.layout import *
