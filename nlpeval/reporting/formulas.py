"""A step of arithmetic as people write it: first with its names, and then with its numbers."""

import ast
from collections.abc import Callable
from dataclasses import dataclass
from html import escape

from nlpeval.core.formula import Step, parsed

_SIGNS: dict[type[ast.operator], str] = {ast.Add: "+", ast.Sub: "−", ast.Mult: "×"}
_SUM, _PRODUCT, _POWER, _ATOM = range(4)  # How tightly each binds.
_BINDING = {ast.Add: _SUM, ast.Sub: _SUM, ast.Mult: _PRODUCT, ast.Div: _PRODUCT, ast.Pow: _POWER}
_FUNCTIONS = {"log2": "log₂", "sqrt": "√"}


def number(value: float) -> str:
    """
    >>> number(1200.0), number(5 / 6), number(0.5), number(-0.00001234)
    ('1,200', '0.8333', '0.5', '−1.234e-05')
    """
    text = f"{value:z,.4f}".rstrip("0").rstrip(".") if abs(value) >= 0.001 else f"{value:z.4g}"
    return f"−{text[1:]}" if text.startswith("-") else text


def sides(step: Step, *, as_html: bool) -> list[str]:
    """The formula with its names, and with its numbers; neither if it only repeats the value.

    >>> sides(Step("share", "100 * (a / (a + b))", {"a": 1, "b": 3}), as_html=False)
    ['100 × a / (a + b)', '100 × 1 / (1 + 3)']
    """

    def filled(name: str) -> str:
        value = step.numbers[name]
        return f"({number(value)})" if value < 0 else number(value)

    def named(name: str) -> str:
        words = name.replace("_", " ")
        return f"<i>{escape(words)}</i>" if as_html else words

    tree = parsed(step.formula)
    if isinstance(tree, ast.Constant):
        return []
    return list(dict.fromkeys(_Setter(each, as_html).set(tree) for each in (named, filled)))


@dataclass(frozen=True)
class _Setter:
    name: Callable[[str], str]
    as_html: bool  # Then fractions are stacked and powers raised, which spares brackets.

    def set(self, node: ast.expr, least: int = _SUM) -> str:
        """In brackets, if it binds less tightly than `least`."""
        text, binding = self._bare(node)
        return text if binding >= least else f"({text})"

    def _bare(self, node: ast.expr) -> tuple[str, int]:
        match node:
            case ast.Constant(int() | float() as value):
                return number(value), _ATOM
            case ast.Name(name):
                return self.name(name), _ATOM
            case ast.UnaryOp(_, operand):
                return f"−{self.set(operand, _POWER)}", _SUM
            case ast.Call(ast.Name(name), [argument]):
                return f"{_FUNCTIONS.get(name, name)}({self.set(argument)})", _ATOM
            case ast.BinOp(left, sign, right):
                return self._operation(left, type(sign), right)
        raise ValueError(ast.unparse(node))

    def _operation(
        self, left: ast.expr, sign: type[ast.operator], right: ast.expr
    ) -> tuple[str, int]:
        binding = _BINDING[sign]
        if sign is ast.Pow and self.as_html:
            exponent = _Setter(self.name, as_html=False).set(right).replace(" / ", "/")
            return f"{self.set(left, _ATOM)}<sup>{exponent}</sup>", binding
        if sign is ast.Pow:
            return f"{self.set(left, _ATOM)}^{self.set(right, _ATOM)}", binding
        if sign is ast.Div and self.as_html:
            parts = f"<span>{self.set(left)}</span><span>{self.set(right)}</span>"
            return f'<span class="nl-fraction">{parts}</span>', _POWER
        symbol = _SIGNS.get(sign, "/")
        least = binding if sign in (ast.Add, ast.Mult) else binding + 1
        return f"{self.set(left, binding)} {symbol} {self.set(right, least)}", binding
