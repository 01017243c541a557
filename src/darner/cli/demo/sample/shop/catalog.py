"""What the shop sells, in cents, and its coupons, in percent."""

PRICES = {"wool-socks": 1400, "darning-egg": 900, "yarn-50g": 650}
COUPONS = {"WELCOME10": 10, "WINTER25": 25}
