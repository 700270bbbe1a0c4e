import pytest
from hypothesis import given, settings
from hypothesis import strategies as st

import aether_widgets as aw
from aether_widgets._base.numbers import parse_integer

TYPED = {
    "101": 101,
    " -1925 ": -1925,
    "−1925": -1925,
    "+7": 7,
    "1,000,000": 10**6,
    "1 000 000": 10**6,
    "1\u202f000": 1000,
    "1_000_000": 10**6,
    "1.000.000": 10**6,
    "12.0": 12,
    "1e9": 10**9,
    "1E+30": 10**30,
    "2.5e6": 2_500_000,
    "10^18": 10**18,
    "10**18": 10**18,
    "2^63-1": 2**63 - 1,
    "-2^63 + 1": -(2**63) + 1,
    "3 × 10^7": 3 * 10**7,
    "2^3^2": 512,
    "9007199254740993": 9007199254740993,
}
REFUSED = {
    "abc": "not a whole number",
    "": "Type a whole number",
    "1.5": "not a whole number",
    "1e-3": "not a whole number",
    "1.000": "ambiguous",
    "1,5": "not a whole number",
    "10 00": "not a whole number",
    "2^-1": "negative",
    "9^9^9": "too large",
    "1e999999999999": "too large",
    "10^1000": "too large",
    "5-": "not a whole number",
    "__import__('os')": "not a whole number",
}


@pytest.mark.parametrize("text", TYPED)
def test_what_people_type(text):
    assert parse_integer(text) == TYPED[text]


@pytest.mark.parametrize("text", REFUSED)
def test_refusals_say_why(text):
    with pytest.raises(aw.InputError, match=REFUSED[text]):
        parse_integer(text)


@given(st.integers(-(10**60), 10**60), st.sampled_from(["", ",", "_", " "]))
def test_any_integer_is_read_back_exactly(number, separator):
    assert parse_integer(f"{number:,}".replace(",", separator)) == number


@settings(max_examples=1000)
@given(st.text("0123456789+-*^eE.,_ ", max_size=14) | st.text())
def test_any_text_gives_an_integer_or_our_error(text):
    try:
        number = parse_integer(text)
    except aw.InputError as error:
        assert str(error)
    else:
        assert type(number) is int
        assert abs(number) < 10**1000
