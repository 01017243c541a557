from flask import Flask, request

from shop.cart import InvalidCart, read_cart
from shop.pricing import quote

app = Flask(__name__)


@app.post("/checkout")
def checkout():
    cart = read_cart(request.get_json())
    return quote(cart)


@app.errorhandler(InvalidCart)
def invalid_cart(error):
    return {"error": str(error)}, 400
