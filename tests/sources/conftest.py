import threading
from contextlib import suppress
from http.server import BaseHTTPRequestHandler, ThreadingHTTPServer
from types import SimpleNamespace

import pytest

from kbuilder.options import ReadOptions
from kbuilder.pipeline.articles.ingest import ingest as ingest_sources
from kbuilder.pipeline.articles.known import stage_tombstones
from kbuilder.settings import Settings
from kbuilder.store.changes import Changes
from kbuilder.store.schema import ARTICLE


@pytest.fixture
def unlinked(monkeypatch):
    """Leaves names unlinked, which spares these tests the tagger."""
    monkeypatch.setattr(
        "kbuilder.pipeline.build.links.link_new_articles", lambda store, settings: None
    )


@pytest.fixture
def ingest(store, unlinked):
    def run(sources, **options):
        return ingest_sources(store, Settings(), sources, ReadOptions(**options))

    return run


@pytest.fixture
def retract(store):
    """Leaves tombstones, and spares these tests the build."""

    def run(ids, source=None):
        changes = Changes()
        with store.writing():
            stage_tombstones(store, changes, ids, source)
            changes.delete(ARTICLE, ARTICLE.frame({"id": id_} for id_ in ids))
            store.commit(changes)

    return run


@pytest.fixture
def site():
    yield from serving()


@pytest.fixture
def other_site():
    yield from serving()


def serving():
    """A loopback server of `pages`: a body, a (status, headers, body), or None to drip for ever.

    A page may also be a function from the request's headers to one of those.
    """
    pages, asked, heard, closing = {}, [], [], threading.Event()

    class Handler(BaseHTTPRequestHandler):
        def do_GET(self):
            asked.append(self.path)
            page = pages.get(self.path, (404, {}, b""))
            heard.append(self.headers)
            page = page(self.headers) if callable(page) else page
            status, headers, body = page if isinstance(page, tuple) else (200, {}, page)
            self.send_response(status)
            for header in headers.items():
                self.send_header(*header)
            self.end_headers()
            with suppress(OSError):
                while body is None and not closing.wait(0.05):
                    self.wfile.write(b" ")
                self.wfile.write(body.encode() if isinstance(body, str) else body or b"")

        def log_message(self, *arguments):
            pass

    with ThreadingHTTPServer(("127.0.0.1", 0), Handler) as server:
        threading.Thread(target=server.serve_forever, args=(0.01,)).start()
        port = server.server_port
        url = f"http://127.0.0.1:{port}"
        yield SimpleNamespace(url=url, port=port, pages=pages, asked=asked, heard=heard)
        closing.set()
        server.shutdown()
