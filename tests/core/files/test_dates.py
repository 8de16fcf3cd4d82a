from datetime import date

import pytest
from hypothesis import given
from hypothesis import strategies as st

from redraft.core.errors import InputError
from redraft.core.files.dates import find_dates, read_dates

SPELLINGS = (
    "2025/04/22|2025-4-22|22.04.2025|22. 4. 2025|4/22/25|20250422|22 04 2025|April 22nd, 2025|"
    "22nd of April 2025|22-Apr-25|22APR2025|Apr. 22, 2025|2025 Apr 22|22. April 2025|"
    "22 avr. 2025|22 de abril de 2025|22 aprile 2025|2025年4月22日|2025년 4월 22일|22 Apr '25"
)


@pytest.mark.parametrize("text", SPELLINGS.split("|"))
def test_spellings(text):
    (found,) = find_dates(f"Due: {text}. Pay 30 now.")
    assert (found.text, found.readings, found.start) == (text, (date(2025, 4, 22),), 5)


@pytest.mark.parametrize(
    ("text", "readings"),
    [
        ("03/04/2025", [(date(2025, 4, 3), date(2025, 3, 4))]),
        ("04/04/2025", [(date(2025, 4, 4),)]),
        ("2025/02/30 or 31 June 2025", [(), ()]),
        ("1er août 2025, 3. MÄRZ 2025", [(date(2025, 8, 1),), (date(2025, 3, 3),)]),
        ("2025-04-02T10:30:00Z", [(date(2025, 4, 2),)]),
        ("2025-04-02/2025-04-03", [(date(2025, 4, 2),), (date(2025, 4, 3),)]),
        ("Room 12, May 3, 2025", [(date(2025, 5, 3),)]),
        ("version 1.2.3, 10.1.12.25, April 2025, 3 items 2025, 3 May 10:30, 555-12-3456", []),
    ],
)
def test_readings(text, readings):
    assert [found.readings for found in find_dates(text)] == readings


@given(
    st.dates(date(1970, 1, 1), date(2068, 1, 1)),
    st.sampled_from(["%Y/%m/%d", "%d.%m.%y", "%m/%d/%Y", "%d %B %Y", "%b %d, %Y", "%d-%b-%y"]),
)
def test_a_written_date_is_among_the_readings(day, form):
    (found,) = find_dates(day.strftime(form))
    assert day in found.readings


@given(st.lists(st.sampled_from([*"0123/-., 年月٣İ", "2025", "may", "12"])).map("".join))
def test_found_dates_point_into_the_text(text):
    assert all(text[found.start :].startswith(found.text) for found in find_dates(text))


@pytest.mark.parametrize(
    "texts",
    [
        ["03/04/2025", "25/04/2025"],
        ["4/3/25", "4/25/25"],
        ["03.04.25", "25.04.25"],
        ["45750", "45772.0"],
        ["2025-04-03 00:00:00", "4/25/2025 0:00"],
    ],
)
def test_a_respelled_column(texts):
    assert read_dates([*texts, ""], [2, 3, 4]) == [date(2025, 4, 3), date(2025, 4, 25), None]


@pytest.mark.parametrize(
    "texts",
    [
        ["03/04/2025", "2025-04-25"],
        ["03/04/2025", "25/04/2025", "04/25/2025"],
        ["2025/02/30"],
        ["x"],
    ],
)
def test_doubtful_dates_name_row_value_and_fix(texts):
    with pytest.raises(InputError, match=f"Row 7: '{texts[0]}'.*YYYY/MM/DD"):
        read_dates(texts, range(7, 7 + len(texts)))
