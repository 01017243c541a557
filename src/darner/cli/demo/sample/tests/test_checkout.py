from shop.app import app


def checkout(**body):
    return app.test_client().post("/checkout", json=body)


def test_a_small_order_pays_shipping():
    assert checkout(items={"wool-socks": 1}).json["total"] == 1890


def test_a_large_order_ships_free():
    assert checkout(items={"wool-socks": 4}).json["shipping"] == 0


def test_a_coupon_takes_its_share_off():
    assert checkout(items={"wool-socks": 2}, coupon="WINTER25").json["discount"] == 700


def test_an_unknown_coupon_is_refused():
    response = checkout(items={"wool-socks": 1}, coupon="SUMMER")
    assert (response.status_code, response.json) == (400, {"error": "unknown coupon"})
