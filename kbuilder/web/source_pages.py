"""The pages that lead to sources: a list of articles, and the relation of two entities."""

from collections import Counter

from starlette.exceptions import HTTPException
from starlette.requests import Request
from starlette.responses import Response

from kbuilder import ArticleFilter
from kbuilder.knowledge_base import KnowledgeBase
from kbuilder.web import parameters
from kbuilder.web.front_page import overview
from kbuilder.web.parameters import Paging
from kbuilder.web.responses import as_csv, page, reading

_PAGE_SIZE = 30


@reading
def articles_page(request: Request, kb: KnowledgeBase) -> Response:
    wanted = parameters.article_filter(request)
    if parameters.wants_csv(request):
        return as_csv(kb.articles(wanted), "articles")
    paging = Paging.of(request, kb.count_articles(wanted), _PAGE_SIZE)
    return page(
        request,
        "articles.html",
        articles=kb.articles(wanted, _PAGE_SIZE, paging.start),
        entities=[*map(kb.find_entity, wanted.entities)],
        event=wanted.event and kb.story(wanted.event, 0),
        held_back=overview(kb)["held"]["pending_articles"],
        paging=paging,
    )


@reading
def relation_page(request: Request, kb: KnowledgeBase) -> Response:
    names = parameters.article_filter(request).entities
    if len(names) != 2:
        raise HTTPException(400, "A relation is of two entities. Give `entity` and `other`.")
    first, second = map(kb.find_entity, names)
    periods = kb.relations(first["id"], second["id"])
    chosen = kb.relations(first["id"], second["id"], *parameters.period(request))
    articles = kb.articles(ArticleFilter(ids=[id for one in chosen for id in one["articles"]]))
    if parameters.wants_csv(request):
        return as_csv(articles, "articles")
    events = {event["id"]: event for one in chosen for event in one["events"]}
    counts = Counter(article["event"] for article in articles)
    event = parameters.text(request, "event")
    shown = [article for article in articles if event in (None, article["event"])]
    paging = Paging.of(request, len(shown), _PAGE_SIZE)
    return page(
        request,
        "relation.html",
        first=first,
        second=second,
        periods=periods,
        chosen=chosen,
        events=[(events[id], count) for id, count in counts.most_common()],
        articles=shown[paging.rows],
        paging=paging,
    )
