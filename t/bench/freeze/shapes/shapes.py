"""pickle twin of shapes.pir. The list is left out: pickle recurses, and overflows its stack."""

import pickle
import time


def measure(label: str, graph: object, times: int) -> None:
    start = time.perf_counter()
    for _ in range(times):
        image = pickle.dumps(graph, pickle.HIGHEST_PROTOCOL)
    frozen = time.perf_counter()
    for _ in range(times):
        pickle.loads(image)
    thawed = time.perf_counter()
    print(
        f"{label}: freeze_s={frozen - start:.3f} thaw_s={thawed - frozen:.3f} bytes={len(image)}"
    )


measure("100 strings of 1 MB", [f"{100 + i} " * 250000 for i in range(100)], 1)
measure(
    "a hash of 3 entries, 1,000,000 times",
    {"id": 12345, "name": "Clover", "weight": 61.5},
    1000000,
)
