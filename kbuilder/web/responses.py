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

from kbuilder.errors import KBuilderError, NotFoundError, QueryError
from kbuilder.knowledge_base import KnowledgeBase
from kbuilder.records import CONFIDENT, Listing
from kbuilder.sheets import as_sheet
from kbuilder.terms import as_sum, why_found
from kbuilder.web import wording
from kbuilder.web.choices import SharedNameError, with_choices
from kbuilder.web.readers import Readers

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
    link=wording.link,
    why_found=why_found,
    span=wording.span,
    when=wording.when,
    confident=CONFIDENT,
)
_templates.filters.update(
    counted=wording.counted,
    web_link=wording.web_link,
    with_code=wording.with_code,
    label_lines=wording.label_lines,
)


def reading(
    view: Callable[[Request, KnowledgeBase], Response],
) -> Callable[[Request], Response]:
    """Give a view one moment of all that is public."""

    @wraps(view)
    def endpoint(request: Request) -> Response:
        def answer(kb: KnowledgeBase) -> Response:
            try:
                return view(request, kb)
            except NotFoundError as error:
                raise with_choices(request, kb, error) from None

        readers: Readers = request.app.state.readers
        return readers.read(answer)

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


def as_csv(records: Listing[Any], name: str) -> Response:
    return download(as_sheet(records), name)


def download(sheet: bytes, name: str) -> Response:
    headers = {"Content-Disposition": f'attachment; filename="{name}.csv"'}
    return Response(sheet, headers=headers, media_type="text/csv")


def failure(request: Request, error: Exception) -> Response:
    """JSON under /api/, a page for a browser, and one line of text for anything else."""
    status, message = 500, ""
    if isinstance(error, HTTPException):
        status = error.status_code
        message = "" if error.detail == HTTPStatus(status).phrase else error.detail
    elif isinstance(error, QueryError):
        status, message = 400, str(error)
    elif isinstance(error, KBuilderError):
        status, message = 404 if isinstance(error, NotFoundError) else 503, str(error)
    title = HTTPStatus(status).phrase
    message = message or _EXPLANATIONS.get(status, title)
    is_browser = "text/html" in request.headers.get("accept", "")
    shared = error if isinstance(error, SharedNameError) else None
    if request.url.path.startswith("/api/"):
        choices = {"choices": [one.entity for one in shared.choices]} if shared else {}
        response = as_json({"error": message, **choices}, status)
    elif is_browser and shared:
        response = page(request, "choice.html", 300, name=shared.name, choices=shared.choices)
    elif is_browser:
        response = page(request, "error.html", status, title=title.capitalize(), message=message)
    else:
        response = PlainTextResponse(f"{message}\n", status)
    response.headers.update(getattr(error, "headers", None) or {})
    return response


def _changed(request: Request, **changes: object) -> str:
    """A link to this page with some parameters changed or, if None, removed. Paging restarts."""
    values = {**request.query_params, "page": None, **changes}
    return "?" + urlencode(
        {name: value for name, value in values.items() if value or (name, value) == ("source", "")}
    )
