"""An install that cannot be written to, used by someone with no home folder."""

import os
import shutil
import subprocess
import sys
from importlib.util import find_spec

SCRIPT = """
import logging, numpy, kernels
logging.basicConfig(level="INFO")
with kernels.logging_compilation():
    kernels._slot(numpy.zeros(8, dtype="int64"), 1)
"""


def test_the_loops_compile_with_nowhere_to_cache_them(write, tmp_path):
    shutil.copy(find_spec("nlpeval.metrics.common.kernels").origin, tmp_path)
    blocked = str(write("__pycache__", ""))  # Not even root can make a folder where a file is.
    places = dict.fromkeys(["HOME", "XDG_CACHE_HOME", "NUMBA_CACHE_DIR"], blocked)
    done = subprocess.run(
        [sys.executable, "-c", SCRIPT],
        cwd=tmp_path,
        env=os.environ | places,
        capture_output=True,
        text=True,
        check=False,
    )
    assert done.returncode == 0, done.stderr
    assert "set NUMBA_CACHE_DIR" in done.stderr
