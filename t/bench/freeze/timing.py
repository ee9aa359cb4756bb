"""What the Python twins share. Arguments: SIZE ROUNDS pickle|fory|orjson"""

import importlib
import pickle
import sys
import time
from collections.abc import Callable, Iterator
from functools import partial
from typing import Any


def mix(check: int, *values: int) -> int:
    for value in values:
        check = (check * 31 + value) % 1000000007
    return check


def randoms() -> Iterator[int]:
    state = 1
    while True:
        state = state * 48271 % 2147483647
        yield state


def best_of_rounds(action: Callable[[], Any]) -> tuple[float, Any]:
    best = float("inf")
    for _ in range(int(sys.argv[2])):
        result = None  # frees the previous result outside the timed region
        start = time.perf_counter()
        result = action()
        best = min(best, time.perf_counter() - start)
    return best, result


def measure(build: Callable[[int], Any], walk: Callable[[Any], int]) -> None:
    if sys.argv[3] == "fory":
        pyfory = importlib.import_module("pyfory")
        fory = pyfory.Fory(xlang=False, ref=True, strict=False)
        encode, decode = fory.serialize, fory.deserialize
    elif sys.argv[3] == "orjson":
        orjson = importlib.import_module("orjson")
        encode, decode = orjson.dumps, orjson.loads
    else:
        encode = partial(pickle.dumps, protocol=pickle.HIGHEST_PROTOCOL)
        decode = pickle.loads
    graph = build(int(sys.argv[1]))
    freeze_s, image = best_of_rounds(lambda: encode(graph))
    thaw_s, copy = best_of_rounds(lambda: decode(image))
    times = f"freeze_s={freeze_s:.6f} thaw_s={thaw_s:.6f}"
    print(f"{times} bytes={len(image)} check={walk(copy)}")
