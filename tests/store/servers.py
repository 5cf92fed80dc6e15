"""The throw-away Neo4j, as a user's own program reaches it, and ways to lose it."""

import os
import select
import socket
import socketserver
import threading
from contextlib import contextmanager, suppress
from urllib.parse import urlsplit

import pytest
from neo4j import GraphDatabase

from kbuilder.store.neo4j.writer import Writer


def driver_of(uri):
    auth = (os.environ["NEO4J_USERNAME"], os.environ["NEO4J_PASSWORD"])
    return GraphDatabase.driver(uri, auth=auth, notifications_min_severity="OFF")


@contextmanager
def interrupted_after(transactions):
    """A writer gets this many transactions through, and then none, as if it were killed."""
    write, allowed = Writer.write, iter(range(transactions))

    def interrupted(self, work):
        if next(allowed, None) is None:
            raise KeyboardInterrupt
        return write(self, work)

    with pytest.MonkeyPatch.context() as patch:
        patch.setattr(Writer, "write", interrupted)
        yield


class _Passing(socketserver.BaseRequestHandler):
    def handle(self):
        if self.server.refusals:
            self.server.refusals -= 1
            return
        self.server.clients.append(self.request)
        with socket.create_connection(self.server.target) as neo4j, suppress(OSError):
            other = {self.request: neo4j, neo4j: self.request}
            while data := (ready := select.select(other, [], [])[0][0]).recv(65536):
                other[ready].sendall(data)


class Relay(socketserver.ThreadingTCPServer):
    """A way to the server that can be cut."""

    daemon_threads = True

    def __init__(self, uri):
        super().__init__(("127.0.0.1", 0), _Passing)
        self.target = urlsplit(uri).hostname, urlsplit(uri).port
        self.uri = f"bolt://127.0.0.1:{self.server_address[1]}"
        self.clients, self.refusals = [], 0
        threading.Thread(target=self.serve_forever, daemon=True).start()

    def cut(self, refusals):
        """End the open connections, and refuse this many new ones."""
        self.refusals = refusals
        while self.clients:
            with suppress(OSError):
                self.clients.pop().shutdown(socket.SHUT_RDWR)

    def server_close(self):
        self.shutdown()
        super().server_close()
