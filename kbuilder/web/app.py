"""The explorer as an ASGI application."""

from collections.abc import Sequence

from starlette.applications import Starlette
from starlette.datastructures import MutableHeaders
from starlette.exceptions import HTTPException
from starlette.middleware import Middleware
from starlette.middleware.trustedhost import TrustedHostMiddleware
from starlette.routing import Mount, Route
from starlette.staticfiles import StaticFiles
from starlette.types import Message, Receive, Scope, Send

from kbuilder.errors import KBuilderError
from kbuilder.knowledge_base import KnowledgeBase
from kbuilder.settings import Settings
from kbuilder.web import api
from kbuilder.web.entity_pages import entities_page, entity_page
from kbuilder.web.event_page import event_page
from kbuilder.web.front_page import front_page, map_page, overview
from kbuilder.web.latest import VersionWatch
from kbuilder.web.readers import Readers
from kbuilder.web.responses import failure
from kbuilder.web.source_pages import articles_page, relation_page
from kbuilder.web.sparql_endpoint import sparql
from kbuilder.web.sparql_engine import SparqlEngine

MAX_REQUEST_BYTES = 1 << 20

_HEADERS = {
    "Content-Security-Policy": "default-src 'none'; style-src 'self'; img-src 'self'; "
    "form-action 'self'; base-uri 'none'; frame-ancestors 'none'",
    "X-Content-Type-Options": "nosniff",
    "Referrer-Policy": "no-referrer",
    "Cross-Origin-Resource-Policy": "same-origin",
    "Cache-Control": "no-cache",
    "Vary": "Accept",
}


class Explorer:
    """Making one reads the store, so a wrong location fails at once."""

    def __init__(self, settings: Settings, hosts: Sequence[str], query_seconds: float) -> None:
        self._watch = VersionWatch(settings)
        self._readers = Readers(settings, self._watch)
        prefixes = self._readers.read(_warmed_up)
        self._sparql = SparqlEngine(settings, prefixes, self._watch, query_seconds)
        self._app = Starlette(
            routes=[
                Route("/", front_page),
                Route("/map", map_page),
                Route("/articles", articles_page),
                Route("/relation", relation_page),
                Route("/event/{id}", event_page),
                Route("/entities", entities_page),
                Route("/entity/{id:path}", entity_page),
                Route("/sparql", sparql, methods=["GET", "POST"]),
                *api.ROUTES,
                Mount("/static", StaticFiles(packages=[("kbuilder.web", "static")])),
            ],
            # Without it, a web page could point its own domain at this machine and read all.
            middleware=[Middleware(TrustedHostMiddleware, hosts, www_redirect=False)],
            exception_handlers=dict.fromkeys((HTTPException, KBuilderError, Exception), failure),
            max_body_size=MAX_REQUEST_BYTES,
        )
        state = self._app.state
        state.readers, state.sparql = self._readers, self._sparql

    async def __call__(self, scope: Scope, receive: Receive, send: Send) -> None:
        state = scope.setdefault("state", {})

        async def send_with_headers(message: Message) -> None:
            if message["type"] == "http.response.start":
                headers = MutableHeaders(scope=message)
                headers.update(_HEADERS)
                if state.get("is_stale"):
                    headers["KBuilder-Stale"] = "true"
            await send(message)

        await self._app(scope, receive, send_with_headers)

    def close(self) -> None:
        self._sparql.close()
        self._readers.close()
        self._watch.close()


def _warmed_up(kb: KnowledgeBase) -> dict[str, str]:
    """Its prefixes, after loading what the first visitor would wait for."""
    if overview(kb)["held"]["last_build"]:
        kb.events("warm up", limit=1)
    return kb.prefixes
