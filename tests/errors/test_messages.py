import pytest
from hypothesis import given
from hypothesis import strategies as st

from darner.errors.messages import normalise_message, same_type


@pytest.mark.parametrize(
    ("template", "one", "other"),
    [
        ("invalid literal for int() with base 10: {}", "'abc'", "'12,50'"),
        ("could not convert string to float: {}", "''", '"it\'s"'),
        ("order {} not found", "898437", "ord_8f3k2"),
        ("order {} not found", "-1", "78794610-919d-4db4-90f2-32779560c67f"),
        ("no customer {}", "cus_NffrFeUfNV", "cus_8Hk2LmQ"),
        ("getaddrinfo ENOTFOUND {}", "a.example.com", "db"),
        ("No enum constant com.shop.Colour.{}", "red", "DARK BLUE"),
        ("no tenant {}", "deadbeefcafe", "A-17"),
        ("user {} is locked", "sam@example.com", "'kim'"),
        ("connect ECONNREFUSED {}", "10.0.0.1:5432", "::1:80"),
        ("expired on {}", "2027-01-02T09:00:00Z", "Sat, 2 Jan 2027 09:00:00"),
        ("<Cart object at {}> is closed", "0x7f2041fa4630", "0xffff"),
        ("404 for url: {}", "https://api.example.com/a?b=c", "http://127.0.0.1:80/b"),
        ("cannot import name 'total' from 'cart' ({})", "/srv/app/cart.py", "/tree/cart.py"),
        ("Key (name)=({}) already exists.", "Sam Lee", "x"),
        ("unknown skus {}", "['a', 'b']", "[]"),
        ("{}", "'user_123'", "'cus_9aB3x'"),
        ("{} is not valid JSON", "Unexpected token '<', \"<html>\"...", '"undefined"'),
        ("'Cart' object has no attribute 'totl'{}", "", ". Did you mean: 'total'?"),
        ("{} for Settings", "1 validation error", "2 validation errors"),
        ("duplicate key{}", "", "\nDETAIL: more"),
    ],
)
def test_data_does_not_count(template, one, other):
    assert normalise_message(template.format(one)) == normalise_message(template.format(other))


@pytest.mark.parametrize(
    ("template", "one", "other"),
    [
        ("'{}'", "total", "price"),
        ("'{}'", "address1", "address2"),
        ("Cannot read properties of undefined (reading '{}')", "total", "price"),
        ("Cannot read properties of {} (reading 'id')", "null", "undefined"),
        ("'NoneType' object has no attribute '{}'", "x", "y"),
        ("'{}' object is not iterable", "Cart", "Order"),
        ("unsupported operand type(s) for +: 'int' and '{}'", "str", "Money"),
        ("f() missing 1 required positional argument: '{}'", "cart", "user"),
        ("No module named '{}'", "shop.tax", "yaml"),
        ('column "{}" does not exist', "total", "price"),
        ("undefined method `{}' for nil", "sum", "map"),
        ("{} is not a function", "cart.total", "cart.sum"),
        ("No enum constant com.shop.{}.red", "Colour", "Size"),
        ("{} is not defined", "get_userName", "get_userEmail"),
        ("cannot cast to {}", "int32", "int64"),
    ],
)
def test_the_programs_own_names_count(template, one, other):
    assert normalise_message(template.format(one)) != normalise_message(template.format(other))


@given(st.integers() | st.floats(allow_nan=False, allow_infinity=False) | st.uuids() | st.dates())
def test_any_number_id_or_date_is_a_value(value):
    assert normalise_message(f"no order {value} here") == "no order <value> here"


@pytest.mark.parametrize(
    ("one", "other", "same"),
    [
        ("decimal.InvalidOperation", "InvalidOperation", True),
        ("TypeError [ERR_INVALID_URL]", "TypeError", True),
        ("__main__.CartError", "shop.cart.CartError", True),
        ("JSON::ParserError", "ParserError", True),
        ("runtime.boundsError", "panic", True),
        ("redis.ConnectionError", "requests.ConnectionError", False),
        ("KeyError", "Error", False),
        ("KeyError", None, False),
    ],
)
def test_a_type_may_be_more_or_less_qualified(one, other, same):
    assert same_type(one, other) is same_type(other, one) is same
