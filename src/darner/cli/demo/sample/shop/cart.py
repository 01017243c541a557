from dataclasses import dataclass

from shop.catalog import COUPONS, PRICES


class InvalidCart(Exception):
    pass


@dataclass(frozen=True)
class Cart:
    items: dict
    coupon: str | None = None


def read_cart(body):
    items = body.get("items") or {}
    for sku, quantity in items.items():
        if sku not in PRICES:
            raise InvalidCart(f"unknown item {sku}")
        if not isinstance(quantity, int) or quantity < 1:
            raise InvalidCart(f"bad quantity for {sku}")
    coupon = body.get("coupon")
    if coupon and coupon.strip().upper() not in COUPONS:
        raise InvalidCart("unknown coupon")
    return Cart(items, coupon)
