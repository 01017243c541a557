"""Serves the quotes API, and asks for a delivery to Manchester."""

import sys
import threading
import time

import uvicorn
from sentry_file import request, start_sentry

start_sentry(sys.argv[1])

server = uvicorn.Server(uvicorn.Config("quotes.app:app", port=8000, log_level="critical"))
thread = threading.Thread(target=server.run, daemon=True)
thread.start()
while thread.is_alive() and not server.started:
    time.sleep(0.05)
request("http://127.0.0.1:8000/quotes", {"postcode": "M1 1AE", "grams": 1800})
