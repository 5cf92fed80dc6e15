"""Turning what a view found into HTML or JSON, and failures into answers."""

import json
from collections.abc import Callable
from functools import partial, wraps
from http import HTTPStatus
from typing import Any
from urllib.parse import urlencode

from jinja2 import Environment, PackageLoader, StrictUndefined
from starlette.exceptions import HTTPException
from starlette.requests import Request
from starlette.responses import HTMLResponse, PlainTextResponse, Response

from kbuilder.errors import KBuilderError, NotFoundError
from kbuilder.knowledge_base import KnowledgeBase
from kbuilder.records import CONFIDENT
from kbuilder.terms import as_sum, asserted_facts
from kbuilder.web import wording

_EXPLANATIONS = {
    404: "There is no page at this address.",
    405: "The explorer only reads, so it does not take this method here.",
    500: "kbuilder has a fault. The terminal that runs `kbuilder serve` has the details.",
}

_templates = Environment(
    loader=PackageLoader("kbuilder.web"),
    autoescape=True,
    undefined=StrictUndefined,
    lstrip_blocks=True,
    auto_reload=False,
)
_templates.globals.update(
    address=wording.address,
    as_sum=as_sum,
    asserted_facts=asserted_facts,
    span=wording.span,
    when=wording.when,
    confident=CONFIDENT,
)
_templates.filters.update(
    counted=wording.counted, web_link=wording.web_link, with_code=wording.with_code
)


def with_snapshot(
    view: Callable[[Request, KnowledgeBase], Response],
) -> Callable[[Request], Response]:
    """Give a view the latest snapshot."""

    @wraps(view)
    def endpoint(request: Request) -> Response:
        snapshot, request.state.is_stale = request.app.state.snapshots.get()
        return view(request, snapshot)

    return endpoint


def page(request: Request, template: str, status: int = 200, **values: Any) -> Response:
    html = _templates.get_template(template).render(
        asked=request.query_params,
        here=request.url.path,
        is_stale=getattr(request.state, "is_stale", False),
        changed=partial(_changed, request),
        **values,
    )
    return HTMLResponse(html, status)


def as_json(value: Any, status: int = 200) -> Response:
    """Dates come out as ISO."""
    text = json.dumps(value, default=str, ensure_ascii=False)
    return Response(text, status, media_type="application/json")


def failure(request: Request, error: Exception) -> Response:
    """JSON under /api/, a page for a browser, and one line of text for anything else."""
    status, message = 500, ""
    if isinstance(error, HTTPException):
        status = error.status_code
        message = "" if error.detail == HTTPStatus(status).phrase else error.detail
    elif isinstance(error, KBuilderError):
        status, message = 404 if isinstance(error, NotFoundError) else 503, str(error)
    title = HTTPStatus(status).phrase
    message = message or _EXPLANATIONS.get(status, title)
    if request.url.path.startswith("/api/"):
        response = as_json({"error": message}, status)
    elif "text/html" in request.headers.get("accept", ""):
        response = page(request, "error.html", status, title=title.capitalize(), message=message)
    else:
        response = PlainTextResponse(f"{message}\n", status)
    response.headers.update(getattr(error, "headers", None) or {})
    return response


def _changed(request: Request, **changes: object) -> str:
    """A link to this page with some parameters changed or, if None, removed. Paging restarts."""
    values = {**request.query_params, "page": None, **changes}
    return "?" + urlencode({name: value for name, value in values.items() if value})
