"""Structured control flow: loops and conditionals whose bodies are regions."""

from pyopt.dialects.scf.ops import *
from pyopt.dialects.scf.parallel import *
