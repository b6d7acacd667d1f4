from decimal import Decimal

import pytest

from tallying.formats import FileError
from tallying.formats.money import parse_amount
from tallying.formats.numerals import decimal_mark_of


@pytest.mark.parametrize(
    ("text", "amount"),
    [
        ("1200", "1200"),
        ("$12,500", "12500"),
        ("12,500", "12500"),
        ("US$ 1,234.5", "1234.50"),
        ("1.234,56 €", "1234.56"),
        ("€1.500", "1500"),
        ("1.500,-", "1500"),
        ("1.000.000", "1000000"),
        ("1\u202f200,5 zł", "1200.50"),
        ("CHF 1'200.50", "1200.50"),
        ("Rs. 1,00,000", "100000"),
        ("12,5", "12.50"),
        ("$.50", "0.50"),
        ("1.5k", "1500"),
        ("200 kr.", "200"),
        ("0.30000000000000004", "0.30"),
    ],
)
def test_amounts_as_people_type_them(text, amount):
    assert parse_amount(text) == Decimal(amount)


@pytest.mark.parametrize(
    ("text", "message"),
    [
        ("1.234", "ambiguous. Write 1234, or 1.2340"),
        ("-5", "negative"),
        ("($5)", "negative"),
        ("0.125", "2 decimals"),
        ("1,23,4", "not a number"),
        ("5 10", "not a number"),
        ("5-10", "not an amount"),
        ("50%", "not an amount"),
        ("about 5", "not an amount"),
        ("", "not an amount"),
        ("1e99", "too large"),
    ],
)
def test_refusals_name_the_cause(text, message):
    with pytest.raises(FileError, match=message):
        parse_amount(text)


def test_a_currency_with_three_decimals_makes_a_comma_ambiguous():
    with pytest.raises(FileError, match="ambiguous"):
        parse_amount("1,234", decimals=3)


def test_the_rest_of_a_column_decides():
    assert parse_amount("1.234", decimal_mark=decimal_mark_of(["1.234", "12,50 €"])) == 1234
    assert decimal_mark_of(["1.234", "1.000.000"]) == ","
    assert decimal_mark_of(["1.234", "500"]) is None


def test_full_width_digits_are_digits():
    assert str(parse_amount("１２５００．５０")) == "12500.50"
