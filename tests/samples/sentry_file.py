"""The Sentry SDK with a transport that writes its event to a file."""

import json
import time
from pathlib import Path
from urllib.error import HTTPError
from urllib.request import Request, urlopen

import sentry_sdk
from sentry_sdk.transport import Transport


def start_sentry(path):
    class FileTransport(Transport):
        def capture_envelope(self, envelope):
            if event := envelope.get_event():
                Path(path).write_text(json.dumps(event, indent=1) + "\n")

    sentry_sdk.init(
        dsn="http://public@localhost/1",
        environment="production",
        server_name="web-1",
        transport=FileTransport,
    )


def request(url, body=None):
    """Makes a request that must end in a 500."""
    data = body and json.dumps(body).encode()
    try:
        status = urlopen(Request(url, data, {"Content-Type": "application/json"})).status
    except HTTPError as error:
        status = error.code
    assert status == 500, status
    # An ASGI application answers first and reports afterwards.
    time.sleep(1)
