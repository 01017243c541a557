from shop.catalog import COUPONS, PRICES

SHIPPING = 490
FREE_SHIPPING_FROM = 5000


def discount(cart, subtotal):
    if not cart.coupon:
        return 0
    return subtotal * COUPONS[cart.coupon] // 100


def quote(cart):
    subtotal = sum(PRICES[sku] * quantity for sku, quantity in cart.items.items())
    off = discount(cart, subtotal)
    shipping = 0 if subtotal - off >= FREE_SHIPPING_FROM else SHIPPING
    return {
        "subtotal": subtotal,
        "discount": off,
        "shipping": shipping,
        "total": subtotal - off + shipping,
    }
