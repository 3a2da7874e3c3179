# ruff: noqa: F821 - lit provides `config`
import os
import sysconfig

import lit.formats

config.name = "pyopt"
config.test_format = lit.formats.ShTest()
config.suffixes = [".mlir"]
config.test_source_root = os.path.dirname(__file__)
config.test_exec_root = os.path.join(config.test_source_root, "build", "lit")

# The commands of the Python that runs lit, whether or not its environment is activated.
config.environment["PATH"] = os.pathsep.join([sysconfig.get_path("scripts"), os.environ["PATH"]])
config.environment["PYOPT_TRACEBACK"] = "1"
