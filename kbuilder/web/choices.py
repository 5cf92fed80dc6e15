"""A choice among the entities that a name in the address may mean."""

from collections.abc import Iterator
from typing import NamedTuple
from urllib.parse import urlencode

from starlette.requests import Request

from kbuilder.errors import NotFoundError
from kbuilder.knowledge_base import KnowledgeBase
from kbuilder.records import Namesake
from kbuilder.web.wording import address


class Choice(NamedTuple):
    entity: Namesake
    link: str  # the same address, with this entity for the name


class SharedNameError(NotFoundError):
    def __init__(self, message: str, name: str, choices: list[Choice]) -> None:
        super().__init__(message)
        self.name, self.choices = name, choices


def with_choices(request: Request, kb: KnowledgeBase, error: NotFoundError) -> NotFoundError:
    """The error, with the choices if a shared name caused it."""
    for parameter, name in _names(request):
        namesakes = [
            one for one in kb.namesakes(name) if parameter != "place" or one["kind"] == "place"
        ]
        if len(namesakes) > 1 and _is_unclear(kb, parameter, name):
            choices = [Choice(one, _link(request, parameter, one["id"])) for one in namesakes]
            return SharedNameError(str(error), name, choices)
    return error


def _names(request: Request) -> Iterator[tuple[str, str]]:
    if request.url.path.startswith(("/entity/", "/api/entities/")):
        yield "id", request.path_params["id"]
    for parameter in ("entity", "other", "place"):
        if name := request.query_params.get(parameter):
            yield parameter, name


def _is_unclear(kb: KnowledgeBase, parameter: str, name: str) -> bool:
    try:
        kb.events(place=name, limit=1) if parameter == "place" else kb.find_entity(name)
    except NotFoundError:
        return True
    return False


def _link(request: Request, parameter: str, id: str) -> str:
    if parameter == "id":
        return f"{address('entity', id)}?{request.url.query}".rstrip("?")
    return "?" + urlencode({**request.query_params, parameter: id})
