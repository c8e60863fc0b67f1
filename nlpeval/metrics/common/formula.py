"""Formulas that are both displayed and evaluated, so that the two always agree."""

import ast
import math
import operator
from collections.abc import Callable, Mapping, Sequence
from dataclasses import dataclass

_OPERATORS: dict[type[ast.operator], Callable[[float, float], float]] = {
    ast.Add: operator.add,
    ast.Sub: operator.sub,
    ast.Mult: operator.mul,
    ast.Div: lambda top, bottom: top / bottom if bottom else 0.0,
    ast.Pow: operator.pow,
}
_FUNCTIONS: dict[str, Callable[[float], float]] = {
    "exp": math.exp,
    "log2": math.log2,
    "sqrt": math.sqrt,
}
_TERMS_SHOWN = 8


@dataclass(frozen=True)
class Step:
    """One line of a score's arithmetic.

    Attributes:
        name: The name of the quantity that it computes.
        formula: A Python expression that uses `+ - * / **`, `exp`, `log2` and `sqrt`. Dividing by
            0 gives 0.
        numbers: The value of each name in the formula.
        note: A few words that explain it.
    """

    name: str
    formula: str
    numbers: Mapping[str, float]
    note: str = ""

    @property
    def value(self) -> float:
        """The result of the formula."""
        return _evaluate(parsed(self.formula), self.numbers)


class Calculation:
    """A sequence of steps. Each can use the given numbers and the results of earlier steps.

    >>> calculation = Calculation(shared=3, words=4)
    >>> calculation.add("share", "shared / words"), calculation.add("score", "100 * share")
    (0.75, 75.0)
    """

    def __init__(self, **numbers: float) -> None:
        self.steps: list[Step] = []
        self._numbers = numbers

    def add(self, name: str, formula: str, note: str = "", **numbers: float) -> float:
        """Add a step and return its value. `numbers` defines more names for it and later steps."""
        self._numbers |= numbers
        names = [node.id for node in ast.walk(parsed(formula)) if isinstance(node, ast.Name)]
        used = {each: float(self._numbers[each]) for each in names if each not in _FUNCTIONS}
        self.steps.append(Step(name, formula, used, note))
        self._numbers[name] = self.steps[-1].value
        return self._numbers[name]


def parsed(formula: str) -> ast.expr:
    """Parse a formula into a syntax tree."""
    return ast.parse(formula, mode="eval").body


def sum_of(terms: Sequence[str]) -> str:
    """Join arithmetic expressions, such as "1 / 2", into one formula for their sum.

    To keep it short, the terms after the eighth are added up and shown as one number.

    >>> sum_of(["1 / 2", "2 / 5"]), sum_of([])
    ('(1 / 2 + 2 / 5)', '0')
    """
    shown, others = list(terms[:_TERMS_SHOWN]), terms[_TERMS_SHOWN:]
    if others:
        shown.append(repr(math.fsum(_evaluate(parsed(term), {}) for term in others)))
    return f"({' + '.join(shown)})" if shown else "0"


def _evaluate(node: ast.expr, numbers: Mapping[str, float]) -> float:
    match node:
        case ast.Constant(int() | float() as number):
            return number
        case ast.Name(name):
            return numbers[name]
        case ast.UnaryOp(ast.USub(), operand):
            return -_evaluate(operand, numbers)
        case ast.BinOp(left, sign, right):
            return _OPERATORS[type(sign)](_evaluate(left, numbers), _evaluate(right, numbers))
        case ast.Call(ast.Name(name), [argument]):
            return _FUNCTIONS[name](_evaluate(argument, numbers))
    raise ValueError(f"A formula cannot hold {ast.unparse(node)}.")
