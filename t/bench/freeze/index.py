"""Python twin of index.pir."""

from timing import measure, mix, randoms


def build(n: int) -> dict[str, list[int]]:
    index: dict[str, list[int]] = {}
    for i, state in zip(range(6 * n), randoms()):
        index.setdefault(f"word{state % n}", []).append(i // 50)
    return index


def walk(index: dict[str, list[int]]) -> int:
    return sum(mix(len(word), *pages) for word, pages in index.items())


measure(build, walk)
