"""Python twin of syntax.pir."""

from dataclasses import dataclass

from timing import measure, mix, randoms


@dataclass
class Symbol:
    name: str


@dataclass
class Literal:
    value: int


class Operation:
    def __init__(self, operator: str, left: object, right: object) -> None:
        self.operator, self.left, self.right = operator, left, right


class Call:
    def __init__(self, callee: Symbol, arguments: list[object]) -> None:
        self.callee, self.arguments = callee, arguments


def build(n: int) -> list[object]:
    symbols, states = [Symbol(f"name{i}") for i in range(200)], randoms()

    def expression(depth: int) -> object:
        rest, kind = divmod(next(states), 8)
        if depth == 0:
            kind %= 2
        if kind == 0:
            return symbols[rest % 200]
        if kind == 1:
            return Literal(rest % 1000)
        if kind == 2:
            arguments = [expression(depth - 1) for _ in range(rest % 3)]
            return Call(symbols[rest % 200], arguments)
        return Operation("+-*/"[rest % 4], expression(depth - 1), expression(depth - 1))

    return [expression(9) for _ in range(n)]


def walk(node: object, check: int = 0) -> int:
    if isinstance(node, Symbol):
        return mix(check, len(node.name))
    if isinstance(node, Literal):
        return mix(check, node.value)
    if isinstance(node, Call):
        return walk(node.arguments, walk(node.callee, check))
    if isinstance(node, Operation):
        return walk(node.right, walk(node.left, mix(check, ord(node.operator))))
    assert isinstance(node, list)
    for item in node:
        check = walk(item, check)
    return check


measure(build, walk)
