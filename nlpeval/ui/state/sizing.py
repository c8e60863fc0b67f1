"""How many bytes an object keeps alive."""

import gc
import sys
import time
from collections.abc import Iterable
from types import FunctionType, ModuleType
from weakref import WeakValueDictionary

import numpy as np
import pandas as pd

_SHARED = (type, ModuleType, WeakValueDictionary)  # These lead to all that the server holds.
_WHOLE = (str, int, float, pd.DataFrame, pd.Series)  # Their own size includes their parts.
_OBJECTS_AT_ONCE = 500


def size_of(root: object, *, limit: int) -> int:
    """The bytes of all that can be reached from `root`. Counting ends once they pass `limit`."""
    total, seen, to_visit = 0, set[int](), [root]
    while to_visit and total <= limit:
        each = to_visit.pop()
        if id(each) in seen or isinstance(each, _SHARED):
            continue
        seen.add(id(each))
        total += sys.getsizeof(each)
        if not isinstance(each, _WHOLE):
            to_visit += _parts(each)
        if len(seen) % _OBJECTS_AT_ONCE == 0:
            time.sleep(0)  # Lets a click have the interpreter at once.
    return total


def _parts(whole: object) -> Iterable[object]:
    """What the garbage collector sees, less a function's globals, and with what it overlooks."""
    if isinstance(whole, FunctionType):
        return whole.__closure__, whole.__defaults__
    if isinstance(whole, np.ndarray):
        return [whole.base, *(whole.flat if whole.dtype == object else ())]
    if isinstance(whole, dict):
        return gc.get_referents(whole) + list(whole)
    return gc.get_referents(whole)
