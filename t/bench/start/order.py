#!/usr/bin/env python3
"""Prints src/start.ld, the linker script that puts together the functions that run at the start.

Give it a release build of the command. It needs valgrind and nm. The list only affects speed, so
it may lag behind the code; make it again when hello.pir has come to take more memory.
"""

import os
import re
import subprocess
import sys
import tempfile
from collections import Counter
from collections.abc import Iterable
from pathlib import Path

HERE = Path(__file__).parent
# A name can stand for many instances of a generic function. It is listed if they take no more than
# this, or if a fair share of them run. Otherwise those that run are listed with their hashes, which
# hold only for the same compiler and profile.
MOST_BYTES = 48 << 10
FAIR_SHARE = 1 / 4


def pattern(symbol: str) -> str:
    """The symbol, with a star for each hash that changes from build to build."""
    if symbol.startswith("_ZN"):
        return re.sub(r"17h[0-9a-f]{16}E.*", "17h*", symbol)
    return re.sub(r"Cs[0-9A-Za-z]+_", "Cs*_", symbol.split(".llvm.")[0])


def functions_run(vm: str, program: str, folder: str) -> set[str]:
    profile = Path(folder, "profile")
    tool = ["valgrind", "--tool=callgrind", "--demangle=no", "--compress-strings=no"]
    command = [*tool, f"--callgrind-out-file={profile}", vm, str(HERE / program)]
    subprocess.run(
        command,
        env={"PATH": os.environ["PATH"], "XDG_CACHE_HOME": folder},
        check=True,
        capture_output=True,
    )
    return set(re.findall(r"^fn=([^'\n]+)", profile.read_text(), re.MULTILINE))


def total_sizes(sizes: dict[str, int], symbols: Iterable[str]) -> Counter[str]:
    """How many bytes of code each pattern has among these symbols."""
    totals: Counter[str] = Counter()
    for symbol in symbols:
        totals[pattern(symbol)] += sizes[symbol]
    return totals


def main(vm: str) -> None:
    listing = subprocess.check_output(["nm", "--print-size", vm], text=True)
    functions = re.findall(r"^\w+ (\w+) [tT] (\S+)$", listing, re.MULTILINE)
    sizes = {symbol: int(size, 16) for size, symbol in functions}
    everything = total_sizes(sizes, sizes)
    with tempfile.TemporaryDirectory() as folder:
        # The first run of each compiles, and the second finds the cache filled.
        programs = ["hello.pir", "hello.pir", "more.pir", "more.pir"]
        runs = [functions_run(vm, name, folder) for name in programs]
    print("/* The functions that run at the start, from t/bench/start/order.py. */")
    print("SECTIONS { .text.start : {")
    placed: set[str] = set()
    for run in (runs[1], runs[3], runs[0] | runs[2]):
        used = total_sizes(sizes, run & sizes.keys())
        names = set()
        for symbol in run & sizes.keys():
            name = pattern(symbol)
            is_cheap = everything[name] <= max(MOST_BYTES, used[name] / FAIR_SHARE)
            names.add(name if is_cheap else symbol.split(".llvm.")[0])
        for name in sorted(
            names - placed, key=lambda it: (everything[it] > used[it], it)
        ):
            print(f"*(.text*.{name})")
        placed |= names
    print("} } INSERT BEFORE .text;")


if __name__ == "__main__":
    main(sys.argv[1])
