"""The attributes that describe a SPIR-V device. The dialect's ops and types are not built."""

from pyopt.dialects.spirv.attributes import *
