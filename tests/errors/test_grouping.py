from dataclasses import replace

import pytest

from darner.errors.grouping import group_key
from darner.errors.issues import MAX_ISSUES, gather
from darner.records.event import Event, Frame, Raised


def event(file="/srv/app/shop/cart.py", kind="TypeError", message="no total", **frame):
    return Event(
        (Raised(kind, message, (Frame(file, **{"line": 3, "function": "total", **frame}),)),)
    )


@pytest.mark.parametrize(
    ("one", "other"),
    [
        ("/srv/releases/20261230171544/shop/cart.py", "/srv/current/shop/cart.py"),
        ("/srv/releases/v12/cart.py", "/srv/releases/v13/cart.py"),
        ("/opt/shop-1.4.0/cart.py", "/opt/shop-1.5.2/cart.py"),
        ("/opt/shop-v12/cart.py", "/opt/shop-a1b2c3/cart.py"),
        ("/opt/shop-41/cart.py", "/opt/shop_r42/cart.py"),
        ("/srv/releases/abcdefa/cart.py", "/srv/releases/2/cart.py"),
        ("/app/shop/cart.py", "/var/task/shop/cart.py"),
        ("/srv/4be81c0/cart.py", "/srv/a90d33f/cart.py"),
        ("C:\\Apps\\2027.01.02\\cart.py", "C:\\Apps\\2027.01.09\\cart.py"),
        ("https://a.test/main.4be81c07.js", "https://b.test/main.a90d33f2.js?v=2"),
        ("https://a.test/assets/index-BxK3a9_f.js", "https://a.test/assets/index-CqWmZtRe.js"),
        ("https://a.test/chunk-ABCD2345.js", "https://a.test/chunk-ZYXWVUTS.js"),
        ("https://a.test/page-4be81c07a90d33f2.js", "https://a.test/page-07c5e1bb4be81c07.js"),
        ("file:///srv/app/cart.mjs", "/srv/app/cart.mjs"),
    ],
)
def test_a_deployment_does_not_split_an_issue(one, other):
    assert group_key(event(one)) == group_key(event(other, line=40))


@pytest.mark.parametrize(
    ("file", "one", "other"),
    [
        ("Shop.java", "lambda$load$0", "lambda$load$3"),
        ("main.go", "main.main.func1", "main.main.func2.1"),
        ("a.erb", "_app_a_html_erb___123_456", "_app_a_html_erb__98_76"),
        ("a.php", "{closure:/a/a.php:3}", "{closure:/b/a.php:9}"),
        ("a.js", "Cart.total", "total/<"),
    ],
)
def test_generated_names_do_not_split_an_issue(file, one, other):
    assert group_key(event(file, function=one)) == group_key(event(file, function=other))


@pytest.mark.parametrize(
    ("one", "other"),
    [
        (
            event("/a.min.js", message="t.map is not a function", function="r"),
            event("/a.min.js", message="e.map is not a function", function="Xe"),
        ),
        (
            event(kind="KeyError", message="'CH'", code="zones[country]"),
            event(kind="KeyError", message="'FR'", code="zones[country]"),
        ),
        (
            event(message="feed stock is empty", code='raise TypeError(f"feed {name} is empty")'),
            event(message="feed prices is empty", code='raise TypeError(f"feed {name} is empty")'),
        ),
        (event("/app/a.js", code="throw error"), event("/app/a.js")),
        (event("src/main.rs", column=9), event("src/main.rs", column=9, line=40)),
        (
            event("https://a.test/app.js", function=None, column=9),
            event("https://a.test/app.js", function=None, column=20),
        ),
        (Event(message="payment pay_81 was declined"), Event(message="payment 7 was declined")),
    ],
)
def test_what_varies_between_occurrences_does_not_split_an_issue(one, other):
    assert group_key(one) == group_key(other)


@pytest.mark.parametrize(
    ("one", "other"),
    [
        (event(), event(kind="ValueError")),
        (event(), event(message="no price")),
        (event(), event(function="count")),
        (event("/app/orders/api/views.py"), event("/app/reviews/api/views.py")),
        (event("/app/api/v1/views.py"), event("/app/api/v2/views.py")),
        (event("/app/cart-checkout.js"), event("/app/cart-discount.js")),
        (event("/app/cart.lineItem.js"), event("/app/cart.taxRates.js")),
        (event("Cart.java", module="com.a.Cart"), event("Cart.java", module="com.b.Cart")),
        (event(code="order.user.id"), event(code="order.shop.id")),
        (
            event("/app/a.js", code="order.user.id", before=("{",)),
            event("/app/a.js", code="order.shop.id", before=("{",)),
        ),
        (event("/app/a.js", function=None, column=9), event("/app/a.js", function=None, column=20)),
        (event("src/main.rs", column=9), event("src/main.rs", column=20)),
        (
            event(kind="KeyError", message="'a'", code="row['a'] + row['b']"),
            event(kind="KeyError", message="'b'", code="row['a'] + row['b']"),
        ),
        (
            Event((event("/app/a.py").last, event().last)),
            Event((event("/app/b.py").last, event().last)),
        ),
    ],
)
def test_different_bugs_that_look_alike_stay_apart(one, other):
    assert group_key(one) != group_key(other)


def test_a_stack_overflow_is_one_issue_wherever_the_stack_ran_out():
    cycle = [Frame("a.py", 2, "even"), Frame("a.py", 5, "odd")] * 3
    events = [Event((Raised("RecursionError", "", tuple(cycle[:end])),)) for end in (5, 6)]
    assert len(set(map(group_key, events))) == 1


def test_a_fingerprint_merges_and_with_default_it_splits():
    def key(kind, *fingerprint):
        return group_key(replace(event(kind=kind), fingerprint=fingerprint))

    assert key("A", "database") == key("B", "database") != key("A", "mail")
    assert key("A", "{{ default }}") == key("A")
    assert (
        len(
            {
                key("A", "{{default}}", "x"),
                key("A", "{{default}}", "y"),
                key("B", "{{default}}", "x"),
            }
        )
        == 3
    )


def test_a_key_changes_only_with_the_version():
    assert group_key(event()) == "1:4f4ef0532fdcbbe7efed8c64a590b6c7"


def test_an_issue_keeps_the_event_that_tells_most():
    rich = event(variables={"cart": "[]"})
    assert gather([event(), rich, event()]).issues[0].event is rich


def test_a_flood_of_messages_does_not_crowd_out_an_exception():
    flood = [Event(message="no", fingerprint=(str(n),)) for n in range(MAX_ISSUES + 2)]
    found = gather([*flood, event()])
    assert (found.issues[0].event, found.events_left_out) == (event(), 2)
