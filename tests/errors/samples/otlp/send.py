"""Exports one failed request to a server of its own, which saves the protobuf bodies."""

import contextlib
import threading
from http.server import BaseHTTPRequestHandler, HTTPServer
from pathlib import Path

from opentelemetry.exporter.otlp.proto.http.log_exporter import OTLPLogExporter
from opentelemetry.exporter.otlp.proto.http.trace_exporter import OTLPSpanExporter
from opentelemetry.logs import SeverityNumber
from opentelemetry.sdk.logs import LoggerProvider
from opentelemetry.sdk.logs.export import BatchLogRecordProcessor
from opentelemetry.sdk.resources import Resource
from opentelemetry.sdk.trace import TracerProvider
from opentelemetry.sdk.trace.export import BatchSpanProcessor


class Saver(BaseHTTPRequestHandler):
    def do_POST(self):
        Path(self.path[1:]).write_bytes(self.rfile.read(int(self.headers["Content-Length"])))
        self.send_response(200)
        self.end_headers()


def share(total, people):
    return total / people


server = HTTPServer(("127.0.0.1", 0), Saver)
threading.Thread(target=server.serve_forever, daemon=True).start()
url = f"http://127.0.0.1:{server.server_port}"
resource = Resource({"service.version": "1.4.0", "deployment.environment.name": "staging"})
traces, logs = TracerProvider(resource=resource), LoggerProvider(resource=resource)
traces.add_span_processor(BatchSpanProcessor(OTLPSpanExporter(f"{url}/traces.pb")))
logs.add_log_record_processor(BatchLogRecordProcessor(OTLPLogExporter(f"{url}/logs.pb")))
log = logs.get_logger("shop").emit
span = traces.get_tracer("shop").start_as_current_span

request = {"http.request.method": "GET", "url.path": "/share"}
with contextlib.suppress(ZeroDivisionError), span("GET", attributes=request), span("share"):
    share(10, 0)
log(body="started", severity_number=SeverityNumber.INFO)
try:
    share(10, 0)
except ZeroDivisionError as error:
    log(body="split failed", severity_number=SeverityNumber.ERROR, exception=error)
log(body="mail server is down", severity_number=SeverityNumber.ERROR)
traces.shutdown()
logs.shutdown()
