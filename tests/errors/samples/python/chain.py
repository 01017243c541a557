import json
import logging


class CartError(Exception):
    pass


def load(text):
    try:
        return json.loads(text)
    except ValueError as error:
        raise CartError("the cart is unreadable") from error


logging.basicConfig(format="%(asctime)s %(levelname)s %(name)s: %(message)s", level="INFO")
logging.info("started, with 0 errors so far")
for text in ["{", "[1,"]:
    try:
        load(text)
    except CartError:
        logging.exception("request failed")
logging.error("mail server is down after %d tries", 3)
logging.info("stopped")
