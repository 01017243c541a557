"""Go, Java, Ruby, PHP and Rust."""

import pytest

from tests.errors.reading import findings, only_event, place, sample, summary

PRICE = ("/srv/app/main.go", 15, "main.(*Cart).Price")


@pytest.mark.parametrize(
    ("name", "types", "message", "expected"),
    [
        ("go/crash", ["panic"], "runtime error: index out of range [3] with length 0", PRICE),
        ("go/recovered", ["panic"], "runtime error: index out of range [3] with length 0", PRICE),
        ("go/library", ["panic"], "strings: negative", ("/srv/app/main.go", 34, "main.main")),
        ("go/trimmed", ["panic"], "strings: negative", ("shop/main.go", 34, "main.main")),
        ("go/overflow", ["fatal error"], "stack overflow", ("/srv/app/main.go", 18, "main.depth")),
        ("ruby/crash", ["NoMethodError"], "undefined method `sum'", ("shop.rb", 4, "total")),
        ("ruby/logger", ["NoMethodError"], "undefined method `sum'", ("shop.rb", 4, "total")),
        (
            "ruby/cause",
            ["NoMethodError", "ArgumentError"],
            "checkout failed",
            ("shop.rb", 10, "rescue in checkout"),
        ),
        ("php/crash", ["DivisionByZeroError"], "Division", ("/srv/app/shop.php", 4, "Cart->share")),
        ("php/argument", ["TypeError"], "Cart::share()", ("/srv/app/shop.php", 3, "Cart->share")),
        ("php/memory", ["Fatal error"], "Allowed memory", ("/srv/app/shop.php", 20, None)),
        (
            "php/cause",
            ["DivisionByZeroError", "DomainException"],
            "checkout failed",
            ("/srv/app/shop.php", 12, "checkout"),
        ),
        ("rust/backtrace-0", ["panic"], "called `Result::unwrap()`", ("main.rs", 2, None)),
        ("rust/backtrace-1", ["panic"], "called `Result", ("main.rs", 2, "main::quantity")),
        ("rust/backtrace-full", ["panic"], "called `Result", ("main.rs", 2, "main::quantity")),
    ],
)
def test_a_programs_failure_is_one_event(name, types, message, expected):
    text = sample(f"{name}.log")
    event = only_event(text)
    assert [raised.type for raised in event.chain] == types
    assert event.last.message.startswith(message)
    assert place(event) == expected
    assert [issue.event_count for issue in findings(text * 3).issues] == [3]


@pytest.mark.parametrize("margin", ["", "    "])
def test_a_panic_in_go_test_is_placed_where_it_began(margin):
    text = "".join(margin + line for line in sample("go/test.log").splitlines(keepends=True))
    event = only_event(text)
    assert event.last.message == "runtime error: index out of range [3] with length 0"
    assert [frame.line for frame in event.last.frames[-2:]] == [6, 15]


def test_a_go_servers_panics_are_one_issue():
    assert [(where, count) for _, _, where, count in summary(sample("go/server.log"))] == [
        (PRICE, 2)
    ]


def test_java_has_causes_and_leaves_out_what_was_suppressed():
    logged, uncaught = (issue.event for issue in findings(sample("java/shop.log")).issues)
    assert (logged.message, place(logged)) == ("request failed", ("Shop.java", 9, "quantity"))
    cause, last = uncaught.chain
    assert (last.type, last.message) == ("java.lang.IllegalStateException", "bad order:\nsee row 1")
    assert cause.type == "java.lang.NumberFormatException"
    assert cause.frames[0] == last.frames[0]


def test_javas_frameworks_and_proxies_are_not_the_culprit():
    text = (
        "09:00:00.123 ERROR 1 --- [exec-1] o.a.c.Valve : Servlet threw exception\n\n"
        "org.hibernate.StaleStateException: 0 rows\n"
        "\tat org.hibernate.Loader.load(Loader.java:9) ~[hibernate.jar:6.1]\n"
        "\tat jdk.proxy2/jdk.proxy2.$Proxy91.save(Unknown Source) ~[na:na]\n"
        "\tat com.example.Orders$$SpringCGLIB$$0.save(<generated>) ~[classes/:na]\n"
        "\tat app//com.example.Orders.<init>(Orders.kt:12) ~[classes/:na]\n"
    )
    assert place(only_event(text)) == ("Orders.kt", 12, "<init>")


@pytest.mark.parametrize(
    "header",
    [
        "F, [2027-01-02T09:00:00 #1] FATAL -- :\nShop::Missing (no order):\n",
        "2027-01-02 09:00:00 - Shop::Missing - no order:",
        "2027-01-02T09:00:00.000Z pid=1 tid=a WARN: Shop::Missing: no order",
    ],
)
def test_rubys_frameworks_each_print_the_exception_their_own_way(header):
    frames = "rack (3.0.8) lib/rack/head.rb:15:in `call'\napp/orders.rb:4:in 'Orders#show'"
    assert summary(f"{header}\n{frames}") == [
        ("Shop::Missing", "no order", ("app/orders.rb", 4, "Orders#show"), 1)
    ]


def test_laravels_log_is_read():
    text = (
        '[2027-01-02 09:00:00] production.ERROR: no order {"exception":"[object] '
        "(App\\\\Missing(code: 0): no order at /app/vendor/orm/Query.php:9)\n[stacktrace]\n"
        "#0 /app/app/Orders.php(4): Orm\\\\Query->first()\n"
        "#1 /app/public/index.php(2): App\\\\Orders->show('1')\n"
        '#2 {main}\n"} \n'
    )
    assert summary(text) == [
        ("App\\Missing", "no order", ("/app/app/Orders.php", 4, "App\\Orders->show"), 1)
    ]


def test_older_rust_puts_the_message_first():
    assert summary("thread 'main' panicked at 'no order', src/main.rs:2:5") == [
        ("panic", "no order", ("src/main.rs", 2, None), 1)
    ]


@pytest.mark.parametrize("tag", ["", " [11aa22bb-33cc-4dd4-8ee5-ff6600aa11bb]", " [web]"])
def test_a_trace_that_rails_logs_in_pieces_is_one_event(tag):
    pieces = ["", "KeyError (key not found: :sku):", "", "app/models/cart.rb:5:in `total'"]
    text = "\n".join(f"F, [2027-01-02T09:00:00.1 #7] FATAL -- :{tag} {one}" for one in pieces)
    assert summary(text) == [
        ("KeyError", "key not found: :sku", ("app/models/cart.rb", 5, "total"), 1)
    ]


def test_ruby_may_print_the_error_last():
    event = only_event(
        "Traceback (most recent call last):\n\t2: from a.rb:9:in `<main>'\n"
        "\t1: from a.rb:5:in `pay'\na.rb:2:in `total': no items (RuntimeError)\n"
    )
    assert (event.last.type, event.last.message) == ("RuntimeError", "no items")
    assert [frame.line for frame in event.last.frames] == [9, 5, 2]


def test_monolog_may_log_an_exception_without_its_stack():
    event = only_event(
        '[2027-01-02 09:00:00] app.ERROR: failed {"exception":"[object] '
        r"(App\\Unpaid(code: 0): no \"card\" at /app/Pay.php:31)\n[previous exception] "
        '[object] (TypeError(code: 0): null given at /app/Card.php:8)"} []'
    )
    assert [link.type for link in event.chain] == ["TypeError", "App\\Unpaid"]
    assert (event.last.message, place(event)) == ('no "card"', ("/app/Pay.php", 31, None))
