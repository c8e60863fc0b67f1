"""Write a step's formula in mathematical notation, as plain text or as HTML."""

import ast
from collections.abc import Callable
from dataclasses import dataclass

from nlpeval.metrics.common.formula import Step, parsed

_SIGNS: dict[type[ast.operator], str] = {ast.Add: "+", ast.Sub: "−", ast.Mult: "×"}
_SUM, _PRODUCT, _POWER, _ATOM = range(4)  # Operator precedence, from lowest to highest.
_PRECEDENCE = {ast.Add: _SUM, ast.Sub: _SUM, ast.Mult: _PRODUCT, ast.Div: _PRODUCT, ast.Pow: _POWER}
_FUNCTIONS = {"log2": "log₂", "sqrt": "√"}


def number(value: float) -> str:
    """Format a number with up to four decimals, or with four significant digits if it is tiny.

    >>> number(1200.0), number(5 / 6), number(0.5), number(-0.00001234)
    ('1,200', '0.8333', '0.5', '−1.234e-05')
    """
    text = f"{value:z,.4f}".rstrip("0").rstrip(".") if abs(value) >= 0.001 else f"{value:z.4g}"
    return f"−{text[1:]}" if text.startswith("-") else text


def sides(step: Step, *, as_html: bool) -> list[str]:
    """Return a formula twice: with the names of its variables, then with their values.

    The list is empty if the formula is just a number.

    >>> sides(Step("share", "100 * (a / (a + b))", {"a": 1, "b": 3}), as_html=False)
    ['100 × a / (a + b)', '100 × 1 / (1 + 3)']
    """

    def as_number(name: str) -> str:
        value = step.numbers[name]
        return f"({number(value)})" if value < 0 else number(value)

    def as_name(name: str) -> str:
        words = name.replace("_", " ")
        return f"<i>{words}</i>" if as_html else words

    tree = parsed(step.formula)
    if isinstance(tree, ast.Constant):
        return []
    return list(
        dict.fromkeys(_FormulaWriter(each, as_html).write(tree) for each in (as_name, as_number))
    )


@dataclass(frozen=True)
class _FormulaWriter:
    """Writes a formula's syntax tree. `name` gives the text for each variable."""

    name: Callable[[str], str]
    as_html: bool  # In HTML, fractions are stacked and exponents are raised.

    def write(self, node: ast.expr, min_precedence: int = _SUM) -> str:
        """Write a node, in brackets if its precedence is lower than `min_precedence`."""
        text, precedence = self._without_brackets(node)
        return text if precedence >= min_precedence else f"({text})"

    def _without_brackets(self, node: ast.expr) -> tuple[str, int]:
        match node:
            case ast.Constant(int() | float() as value):
                return number(value), _ATOM
            case ast.Name(name):
                return self.name(name), _ATOM
            case ast.UnaryOp(_, operand):
                return f"−{self.write(operand, _POWER)}", _SUM
            case ast.Call(ast.Name(name), [argument]):
                return f"{_FUNCTIONS.get(name, name)}({self.write(argument)})", _ATOM
            case ast.BinOp(left, sign, right):
                return self._operation(left, type(sign), right)
        raise ValueError(ast.unparse(node))

    def _operation(
        self, left: ast.expr, sign: type[ast.operator], right: ast.expr
    ) -> tuple[str, int]:
        precedence = _PRECEDENCE[sign]
        if sign is ast.Pow and self.as_html:
            exponent = _FormulaWriter(self.name, as_html=False).write(right).replace(" / ", "/")
            return f"{self.write(left, _ATOM)}<sup>{exponent}</sup>", precedence
        if sign is ast.Pow:
            return f"{self.write(left, _ATOM)}^{self.write(right, _ATOM)}", precedence
        if sign is ast.Div and self.as_html:
            parts = f"<span>{self.write(left)}</span><span>{self.write(right)}</span>"
            return f'<span class="nl-fraction">{parts}</span>', _POWER
        symbol = _SIGNS.get(sign, "/")
        min_precedence = precedence if sign in (ast.Add, ast.Mult) else precedence + 1
        return (
            f"{self.write(left, precedence)} {symbol} {self.write(right, min_precedence)}",
            precedence,
        )
