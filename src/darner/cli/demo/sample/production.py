"""Serves the shop under the Sentry SDK and sends it a customer's order, twice."""

import json
import os
import threading
from http.client import HTTPConnection
from pathlib import Path

import sentry_sdk
from werkzeug.serving import make_server


class ToFile(sentry_sdk.Transport):
    def capture_envelope(self, envelope):
        if event := envelope.get_event():
            report = Path(os.environ["DARNER_REPORTS"], f"{event['event_id']}.json")
            report.write_text(json.dumps(event))


sentry_sdk.init(transport=ToFile(), release="shop@1.0.0", server_name="web-1")

from shop.app import app  # noqa: E402

server = make_server("127.0.0.1", 0, app)
threading.Thread(target=server.serve_forever, daemon=True).start()
order = {"items": {"wool-socks": 2, "darning-egg": 1}, "coupon": "welcome10"}
for _ in range(2):
    connection = HTTPConnection("127.0.0.1", server.port)
    connection.request("POST", "/checkout", json.dumps(order), {"Content-Type": "application/json"})
    connection.getresponse().read()
