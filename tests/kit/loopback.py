"""An HTTP server on a free port, which serves from a thread while its block lasts."""

import socket
import threading
from http.server import ThreadingHTTPServer


class Loopback(ThreadingHTTPServer):
    def __init__(self, handler, tls=None):
        super().__init__(("127.0.0.1", 0), handler)
        if tls:
            self.socket = tls.wrap_socket(self.socket, server_side=True)

    def __enter__(self):
        # With no interval it sleeps until a request comes, or its socket is shut.
        threading.Thread(target=self.serve_forever, args=(None,), daemon=True).start()
        return self

    def __exit__(self, *_):
        self.socket.shutdown(socket.SHUT_RDWR)
        self.shutdown()
        self.server_close()
