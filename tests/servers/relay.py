"""A bad network between the program and a server."""

import socket
import socketserver
import threading
from contextlib import contextmanager, suppress

from tests.servers.process import HOST


class Relay(socketserver.ThreadingTCPServer):
    """Passes bytes to a port. Once `spoils(all that the client has sent)` is true, the link is dropped, or with
    `hangs` goes silent. The bytes that made it true still get through, and their answer does not."""

    daemon_threads = True

    def __init__(self, target):
        super().__init__((HOST, 0), Link)
        self.port = self.server_address[1]
        self.target = target
        self.spoils = lambda sent: False
        self.hangs = False
        self.spoiled = threading.Event()
        self.closing = threading.Event()

    def mend(self):
        self.spoils = lambda sent: False


class Link(socketserver.BaseRequestHandler):
    is_spoiled = False

    def handle(self):
        relay = self.server
        with suppress(OSError), socket.create_connection((HOST, relay.target)) as server:
            threading.Thread(target=self.answer, args=[server], daemon=True).start()
            sent = bytearray()
            while not self.is_spoiled and (piece := self.request.recv(65536)):
                sent += piece
                self.is_spoiled = relay.spoils(sent)
                server.sendall(piece)
            if self.is_spoiled:
                relay.spoiled.set()
                relay.closing.wait(None if relay.hangs else 0.2)
            for end in (self.request, server):
                end.shutdown(socket.SHUT_RDWR)

    def answer(self, server):
        with suppress(OSError):
            while piece := server.recv(65536):
                if not self.is_spoiled:
                    self.request.sendall(piece)
            if not self.is_spoiled:
                self.request.shutdown(socket.SHUT_WR)


@contextmanager
def relaying(port):
    with Relay(port) as relay:
        threading.Thread(target=relay.serve_forever, args=[0.01], daemon=True).start()
        try:
            yield relay
        finally:
            relay.closing.set()
            relay.shutdown()
