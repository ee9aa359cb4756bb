#!/usr/bin/env python3
"""Time PIR programs on Corella beside their twins in other languages.

A ratio is the peer's time divided by Corella's: above 1, Corella is faster.
Runs are interleaved, the fastest of each is kept, and outputs must agree.

  t/bench/run.py t/bench/programs t/bench/applications
  t/bench/run.py --runs 1 t/bench/programs/fib.pir
  t/bench/run.py --freeze t/bench/freeze
  t/bench/run.py --json t/bench/freeze
"""

import argparse
import math
import os
import re
import shlex
import shutil
import subprocess
import sys
import tempfile
from collections.abc import Iterator
from dataclasses import dataclass, replace
from html import escape
from itertools import groupby
from pathlib import Path
from statistics import geometric_mean

CORELLA = "Corella"
INTERPRETER = "Corella --no-jit"
LUAJIT = "LuaJIT"
FASTEST_PEER = "fastest peer"
GNU_TIME = "/usr/bin/time"
RELEASE_BUILD = Path(__file__).resolve().parents[2] / "target/release/corella"


@dataclass
class Runner:
    """A command, and the suffix of the twin that it runs."""

    name: str
    command: list[str]
    suffix: str
    # What follows the size.
    arguments: tuple[str, ...] = ()
    # It follows a runner of the same name, and is left out if it fails or takes longer.
    is_second_try: bool = False


class RunFailed(Exception):
    """A program ended with a status other than 0."""


LUA_PEERS = [
    Runner(LUAJIT, ["luajit"], ".lua"),
    Runner("LuaJIT -joff", ["luajit", "-joff"], ".lua"),
    Runner("Lua 5.4", ["lua5.4"], ".lua"),
]
FREEZE_PEERS = [
    Runner("pickle", ["python3", "-B"], ".py", ("1", "pickle")),
    Runner("Fory", ["python3", "-B"], ".py", ("1", "fory")),
    Runner("Storable", ["perl"], ".pl", ("1", "storable")),
    Runner("Sereal", ["perl"], ".pl", ("1", "sereal")),
    Runner("V8", ["node"], ".js", ("1",)),
]
JSON_PEERS = [
    Runner("Node", ["node"], ".js", ("1", "json")),
    Runner("orjson", ["python3", "-B"], ".py", ("1", "orjson")),
]


@dataclass(order=True)
class Cost:
    """Ordered by time, so `min` picks the fastest run together with its memory."""

    seconds: float
    mebibytes: float


@dataclass
class Row:
    folder: str
    name: str
    costs: dict[str, Cost]

    def keep_best(self, runner: str, cost: Cost) -> None:
        self.costs[runner] = min(cost, self.costs.get(runner, cost))

    def speed(self, runner: str, baseline: str) -> float:
        return self.costs[baseline].seconds / self.costs[runner].seconds


# Measuring


def execute(runner: Runner, program: Path) -> tuple[str, Cost]:
    """Run `program` at the size that its header names. Returns its output and cost."""
    size = re.search(r"^# size: (\d+)", program.read_text(), re.MULTILINE)
    if not size:
        sys.exit(f"{program} has no '# size: N' header")
    source = str(program.with_suffix(runner.suffix))
    command = [*runner.command, source, size[1], *runner.arguments]
    # A child of Python inherits Python's peak memory, so GNU time starts the program.
    # Its clock counts only hundredths, so the CPU time comes from wait4.
    with tempfile.NamedTemporaryFile("r") as peak:
        timed = [GNU_TIME, "--format=%M", f"--output={peak.name}", *command]
        with subprocess.Popen(timed, stdout=subprocess.PIPE, text=True) as child:
            assert child.stdout
            output = child.stdout.read()
            _, status, usage = os.wait4(child.pid, 0)
        if status:
            raise RunFailed(f"{program.stem}: {runner.name} failed")
        return output, Cost(usage.ru_utime + usage.ru_stime, int(peak.read()) / 1024)


def time_program(program: Path, runners: list[Runner]) -> list[Row]:
    """Time whole processes, in CPU seconds."""
    row = Row(program.parent.name, program.stem, {})
    expected = program.with_suffix(".out").read_text()
    for runner in runners:
        if runner.is_second_try:
            limit = ["timeout", f"{row.costs[runner.name].seconds:.3f}"]
            runner = replace(runner, command=[*limit, *runner.command])
        try:
            output, cost = execute(runner, program)
        except RunFailed:
            if runner.is_second_try:
                continue
            raise
        if output != expected:
            sys.exit(f"{program.stem}: {runner.name} printed the wrong answer")
        row.keep_best(runner.name, cost)
    return [row]


def time_freezing(program: Path, runners: list[Runner]) -> list[Row]:
    """Collect the times that the programs print for their first freeze and thaw."""
    rows = {
        phase: Row(program.parent.name, f"{program.stem} {phase}", {})
        for phase in ("freeze", "thaw")
    }
    checks = set()
    for runner in runners:
        output, cost = execute(runner, program)
        fields = dict(field.split("=") for field in output.split())
        checks.add(fields["check"])
        for phase, row in rows.items():
            seconds = float(fields[f"{phase}_s"])
            row.keep_best(runner.name, Cost(seconds, cost.mebibytes))
    if len(checks) != 1:
        sys.exit(f"{program.stem}: the thawed graphs differ")
    for row in rows.values():
        peers = (cost for name, cost in row.costs.items() if name != CORELLA)
        row.costs[FASTEST_PEER] = min(peers)
    return list(rows.values())


def with_means(rows: list[Row]) -> Iterator[tuple[Row, bool]]:
    """Each row, then each folder's geometric mean, with whether the row is a mean."""
    for folder, group in groupby(rows, lambda row: row.folder):
        members = list(group)
        yield from ((row, False) for row in members)
        means = {
            name: Cost(
                geometric_mean(row.costs[name].seconds for row in members),
                geometric_mean(row.costs[name].mebibytes for row in members),
            )
            for name in members[0].costs
        }
        yield Row(folder, f"geomean of {folder}", means), True


# Reporting


def summary(row: Row) -> str:
    own = row.costs[CORELLA]
    ratios = "  ".join(
        f"{peer} {row.speed(CORELLA, peer):5.2f}x"
        for peer in row.costs
        if peer != CORELLA
    )
    return (
        f"{row.name:24}{own.seconds * 1000:7.1f} ms {own.mebibytes:6.1f} MiB  {ratios}"
    )


def markdown(rows: list[Row], baseline: str) -> str:
    """A table of each runner's time and peak memory, and Corella's speed."""
    runners = [name for name in rows[0].costs if name != FASTEST_PEER]
    table = [
        ["program", f"speed, {baseline} = 1", *runners],
        ["---", *["--:"] * (len(runners) + 1)],
    ]
    for row, is_mean in with_means(rows):
        cells = [row.name, f"{row.speed(CORELLA, baseline):.2f}"]
        for cost in (row.costs[name] for name in runners):
            digits = 1 if cost.seconds < 0.01 else 0
            cells.append(
                f"{cost.seconds * 1000:,.{digits}f} ms, {cost.mebibytes:,.0f} MiB"
            )
        table.append([f"**{cell}**" for cell in cells] if is_mean else cells)
    return "".join(f"| {' | '.join(cells)} |\n" for cells in table)


COLOURS = ["#0b5cad", "#7db8ea", "#e69f00", "#009e73", "#8c8c8c"]
WIDTH, PLOT_LEFT, PLOT_RIGHT, PLOT_TOP = 820, 190, 775, 84
MAIN_BAR, BAR, GAP = 11, 5, 11


def label(x: float, y: float, text: str, style: str = "") -> str:
    return f'<text x="{x:.1f}" y="{y:.1f}" {style}>{escape(text)}</text>'


def box(x: float, y: float, width: float, height: float, colour: str) -> str:
    size = f'width="{width:.1f}" height="{height:.1f}"'
    return f'<rect x="{x:.1f}" y="{y:.1f}" {size} fill="{colour}"/>'


def chart(rows: list[Row], baseline: str) -> str:
    """An SVG of bars that grow left (slower) or right (faster) from the baseline."""
    series = [name for name in rows[0].costs if name != baseline]
    powers = [math.log2(row.speed(name, baseline)) for row in rows for name in series]
    low, high = math.floor(min(-1, *powers)), math.ceil(max(1, *powers))
    pitch = MAIN_BAR + BAR * (len(series) - 1) + GAP
    groups = list(with_means(rows))
    bottom = PLOT_TOP + pitch * len(groups)

    def x_of(speed: float) -> float:
        share = (math.log2(speed) - low) / (high - low)
        return PLOT_LEFT + share * (PLOT_RIGHT - PLOT_LEFT)

    title = f"Speed relative to {baseline} (log scale, right is faster)"
    back = [
        box(0, 0, WIDTH, bottom + 28, "#fff"),
        label(16, 26, title, 'font-size="16" font-weight="bold"'),
    ]
    front = []
    x = 16.0
    for name, colour in zip(series, COLOURS):
        front += [box(x, 41, 11, 11, colour), label(x + 16, 51, name)]
        x += 44 + 6.5 * len(name)

    for index, (row, is_mean) in enumerate(groups):
        top = PLOT_TOP + index * pitch
        if is_mean:
            back.append(box(0, top, WIDTH, pitch, "#f0f2f5"))
        style = 'text-anchor="end"' + (' font-weight="bold"' if is_mean else "")
        front.append(label(PLOT_LEFT - 12, top + pitch / 2 + 4, row.name, style))
        y = top + GAP / 2
        for name, colour in zip(series, COLOURS):
            speed = row.speed(name, baseline)
            left, right = sorted((x_of(1), x_of(speed)))
            height = MAIN_BAR if name == CORELLA else BAR
            front.append(box(left, y, right - left, height - 1, colour))
            if name == CORELLA:
                style = f'font-size="11" font-weight="bold" fill="{colour}"'
                front.append(label(right + 4, y + 9, f"{speed:.2f}", style))
            y += height

    for power in range(low, high + 1):
        x = x_of(2**power)
        colour = "#dcdfe3" if power else "#222"
        back.append(box(x - 0.5, PLOT_TOP, 1, bottom - PLOT_TOP, colour))
        tick = str(2**power) if power >= 0 else f"1/{2**-power}"
        for y in (PLOT_TOP - 7, bottom + 17):
            back.append(label(x, y, tick, 'text-anchor="middle" fill="#555"'))

    opening = (
        f'<svg xmlns="http://www.w3.org/2000/svg" width="{WIDTH}" '
        f'viewBox="0 0 {WIDTH} {bottom + 28}" height="{bottom + 28}" '
        'font-family="sans-serif" font-size="12" fill="#222">'
    )
    return "\n".join([opening, f"<title>{title}</title>", *back, *front, "</svg>\n"])


# The command line


def choose_runners(
    corella: list[str], parrot: str | None, freeze: bool, json: bool
) -> list[Runner]:
    if json:
        return [Runner(CORELLA, corella, ".pir", ("1", "json")), *JSON_PEERS]
    rounds = ("1",) if freeze else ()
    runners = [Runner(CORELLA, corella, ".pir", rounds)]
    if freeze:
        runners += FREEZE_PEERS
    else:
        runners += [Runner(INTERPRETER, [*corella, "--no-jit"], ".pir"), *LUA_PEERS]
    if parrot:
        runners.append(Runner("Parrot", [parrot], ".pir", rounds))
    if parrot and not freeze:
        # Parrot counts with the faster of its default nursery and a small one,
        # with which some programs fail or take far longer.
        small_nursery = [parrot, "--gc-nursery-size=0.01"]
        runners.append(Runner("Parrot", small_nursery, ".pir", is_second_try=True))
    return runners


def main() -> None:
    cli = argparse.ArgumentParser(
        description=__doc__, formatter_class=argparse.RawDescriptionHelpFormatter
    )
    add = cli.add_argument
    add("programs", type=Path, nargs="+", help=".pir files, or folders of them")
    add(
        "--vm",
        type=shlex.split,
        default=[str(RELEASE_BUILD)],
        help="Corella's command (default: the release build)",
    )
    add("--parrot", metavar="BINARY", help="also time this Parrot")
    add("--freeze", action="store_true", help="the programs time freeze and thaw")
    add("--json", action="store_true", help="the same programs, to JSON and back")
    add("--runs", type=int, default=3, help="runs of each program (default: 3)")
    add("--markdown", type=Path, metavar="FILE", help="write a table")
    add("--svg", type=Path, metavar="FILE", help="write a chart")
    args = cli.parse_args()

    runners = choose_runners(args.vm, args.parrot, args.freeze, args.json)
    commands = {GNU_TIME, *(runner.command[0] for runner in runners)}
    if missing := sorted(name for name in commands if not shutil.which(name)):
        cli.error(f"not installed: {', '.join(missing)}")
    if args.runs < 1:
        cli.error("--runs must be at least 1")
    programs: list[Path] = []
    for path in map(Path.resolve, args.programs):
        found = [path] if path.is_file() else sorted(path.glob("*.pir"))
        if not found:
            cli.error(f"no programs at {path}")
        programs += found

    if args.json:
        programs = [path for path in programs if "# json: yes" in path.read_text()]

    times_itself = args.freeze or args.json
    measure = time_freezing if times_itself else time_program
    rows = []
    for program in programs:
        for row in measure(program, runners * args.runs):
            print(summary(row), flush=True)
            rows.append(row)
    for row, is_mean in with_means(rows):
        if is_mean:
            print(summary(row))

    baseline = FASTEST_PEER if times_itself else LUAJIT
    if args.markdown:
        args.markdown.write_text(markdown(rows, baseline))
    if args.svg:
        args.svg.write_text(chart(rows, baseline))


if __name__ == "__main__":
    try:
        main()
    except RunFailed as failure:
        sys.exit(str(failure))
