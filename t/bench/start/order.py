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
from pathlib import Path

HERE = Path(__file__).parent
# A name that stands for more code than this, in all its instances, would bring mostly unused code.
MOST_BYTES = 48 << 10


def pattern(symbol: str) -> str:
    """The symbol, with a star for each hash that changes from build to build."""
    if symbol.startswith("_ZN"):
        return re.sub(r"17h[0-9a-f]{16}E.*", "17h*", symbol)
    return re.sub(r"Cs[0-9A-Za-z]+_", "Cs*_", symbol.split(".")[0])


def functions_run(vm: str, program: str, folder: str) -> set[str]:
    profile = Path(folder, "profile")
    tool = ["valgrind", "--tool=callgrind", "--demangle=no", "--compress-strings=no"]
    command = [*tool, f"--callgrind-out-file={profile}", vm, str(HERE / program)]
    subprocess.run(
        command,
        env={**os.environ, "CORELLA_CACHE_DIR": folder},
        check=True,
        capture_output=True,
    )
    return {
        pattern(name)
        for name in re.findall(r"^fn=([^'\n]+)", profile.read_text(), re.MULTILINE)
    }


def main(vm: str) -> None:
    sizes: Counter[str] = Counter()
    instances: Counter[str] = Counter()
    for line in subprocess.check_output(
        ["nm", "--print-size", vm], text=True
    ).splitlines():
        if found := re.fullmatch(r"\w+ (\w+) [tT] (\S+)", line):
            sizes[pattern(found[2])] += int(found[1], 16)
            instances[pattern(found[2])] += 1
    with tempfile.TemporaryDirectory() as folder:
        # The first run of each compiles, and the second finds the cache filled.
        runs = [
            functions_run(vm, name, folder)
            for name in ("hello.pir", "more.pir")
            for _ in range(2)
        ]
    print(
        "/* The functions that run at the start. t/bench/start/order.py writes this file. */"
    )
    print("SECTIONS { .text.start : {")
    placed: set[str] = set()
    for run in (runs[1], runs[3], runs[0] | runs[2]):
        for name in sorted(
            run & set(sizes) - placed, key=lambda name: (instances[name] > 1, name)
        ):
            if instances[name] == 1 or sizes[name] <= MOST_BYTES:
                print(f"*(.text*.{name})")
        placed |= run
    print("} } INSERT BEFORE .text;")


if __name__ == "__main__":
    main(sys.argv[1])
