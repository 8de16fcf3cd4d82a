"""Arithmetic for agents. The expression is parsed and walked, never executed."""

import ast
import math
import operator
import re
import warnings
from collections.abc import Callable
from typing import Any

from .. import limits
from ..errors import ToolError

_MAX_DIGITS = 1_000
_SYMBOLS = str.maketrans({"^": "**", "×": "*", "÷": "/", "−": "-", "$": "", "\n": " "})
_HELP = "Use numbers, + - * / // % ** and brackets, such as (2 + 3) * sqrt(16)."


def _power(base: float, exponent: float) -> Any:
    if abs(base) > 1 and exponent * math.log10(abs(base)) > _MAX_DIGITS:
        raise OverflowError
    return base**exponent


def _round(number: float, digits: int = 0) -> float:
    return round(number, max(-_MAX_DIGITS, digits))


def _factorial(number: int) -> int:
    if number > _MAX_DIGITS:
        raise OverflowError
    return math.factorial(number)


_OPERATORS: dict[type, Callable[..., Any]] = {
    ast.Add: operator.add,
    ast.Sub: operator.sub,
    ast.Mult: operator.mul,
    ast.Div: operator.truediv,
    ast.FloorDiv: operator.floordiv,
    ast.Mod: operator.mod,
    ast.Pow: _power,
    ast.USub: operator.neg,
    ast.UAdd: operator.pos,
}
_FUNCTIONS: dict[str, Callable[..., Any]] = {
    "abs": abs,
    "min": min,
    "max": max,
    "round": _round,
    "pow": _power,
    "factorial": _factorial,
    "ln": math.log,
    **{
        name: getattr(math, name)
        for name in ("sqrt", "exp", "log", "log2", "log10", "sin", "cos", "tan", "floor", "ceil")
    },
}
_CONSTANTS = {"pi": math.pi, "e": math.e}


def calculator(expression: str) -> str:
    """Work out an arithmetic expression, such as (2 + 3) * 4."""
    if len(expression) > limits.CALCULATOR_CHARS:
        raise ToolError(f"The expression is over {limits.CALCULATOR_CHARS:,} characters. Split it.")
    text = expression.translate(_SYMBOLS).strip("\t\r `'\"=")
    if not re.search(r"\w\s*\(", text):  # in a call, a comma parts arguments
        text = re.sub(r"(?<=\d),(?=\d{3}\b)", "", text)
    try:
        with warnings.catch_warnings(action="ignore"):
            tree = ast.parse(text, mode="eval")
        result = _value(tree.body)
    except ZeroDivisionError:
        raise ToolError("Cannot divide by zero.") from None
    except OverflowError:
        raise ToolError("The result is too large to work out.") from None
    except (SyntaxError, TypeError, UnicodeError, RecursionError, MemoryError):
        raise ToolError(f"Cannot read that as arithmetic. {_HELP}") from None
    except ValueError:
        raise ToolError("That has no answer among the real numbers.") from None
    return str(result) if isinstance(result, int) else f"{result + 0.0:.14g}"


def _value(node: ast.expr) -> int | float:
    result: Any
    match node:
        case ast.Constant(value) if type(value) in (int, float):
            result = value
        case ast.Name(name) if name in _CONSTANTS:
            result = _CONSTANTS[name]
        case ast.UnaryOp(op, operand) if type(op) in _OPERATORS:
            result = _OPERATORS[type(op)](_value(operand))
        case ast.BinOp(left, op, right) if type(op) in _OPERATORS:
            result = _OPERATORS[type(op)](_value(left), _value(right))
        case ast.Call(ast.Name(name), arguments, []) if name in _FUNCTIONS:
            result = _FUNCTIONS[name](*map(_value, arguments))
        case _:
            raise SyntaxError
    if not isinstance(result, int | float):
        raise ValueError
    if not abs(result) < 10**_MAX_DIGITS:
        raise OverflowError
    return result
