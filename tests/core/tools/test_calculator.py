import pytest
from hypothesis import given
from hypothesis import strategies as st

from redraft.core.errors import ToolError
from redraft.core.tools.calculator import calculator


@pytest.mark.parametrize(
    ("text", "answer"),
    [
        ("(2 + 3) * sqrt(16)", "20"),
        ("0.1 + 0.2", "0.3"),
        ("2^3 + 1 =", "9"),
        ("$1,200 × 3", "3600"),
        ("max(1,200)", "200"),
        ("round(pi, 2)", "3.14"),
        ("round(5, -10**9)", "0"),
    ],
)
def test_answers(text, answer):
    assert calculator(text) == answer


@pytest.mark.parametrize(
    ("text", "message"),
    [
        ("9**9**9", "too large"),
        ("factorial(10**9)", "too large"),
        ("1e308 * 10", "too large"),
        ("1 / 0", "zero"),
        ("(-1) ** 0.5", "real numbers"),
        ("__import__('math')", "Cannot read"),
        ("(1).real", "Cannot read"),
        ("[1] * 9", "Cannot read"),
        ("1+" * 600, "over 1,000"),
    ],
)
def test_refusals(text, message):
    with pytest.raises(ToolError, match=message):
        calculator(text)


@given(st.integers(), st.integers(), st.integers())
def test_whole_numbers_are_exact(a, b, c):
    assert calculator(f"{a} - {b} * {c}") == str(a - b * c)


@given(st.text("0123456789+-*/^%(). e,") | st.text())
def test_any_text_gives_a_number_or_a_tool_error(text):
    try:
        answer = calculator(text)
    except ToolError:
        return
    assert float(answer) == float(answer)
