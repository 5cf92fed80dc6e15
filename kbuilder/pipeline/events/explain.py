"""Why an article is in its event, or why two articles are together or apart."""

from collections.abc import Sequence
from typing import Any

import polars as pl

from kbuilder.errors import KBuilderError, NotFoundError
from kbuilder.grouping.explanation import Explainer
from kbuilder.grouping.weights import load_weights
from kbuilder.pipeline.annotations import load_corpus
from kbuilder.pipeline.edit_log import edits_in_force
from kbuilder.pipeline.event_graph import with_wholes
from kbuilder.pipeline.events.listing import grounds_of, summaries
from kbuilder.pipeline.hiding import hidden_articles, unbuilt_articles
from kbuilder.pipeline.history import past_builds
from kbuilder.pipeline.lookup import require_build
from kbuilder.pipeline.types import type_articles
from kbuilder.progress import step
from kbuilder.records import (
    CloseArticle,
    Explanation,
    PairExplanation,
    PlacedArticle,
    PlaceExplanation,
)
from kbuilder.store import Store
from kbuilder.store.schema import ARTICLE, REPORTS, SUB_EVENT_OF

# The graph is measured again on at most this many articles, the nearest in time.
CONTEXT_ARTICLES = 20_000
_CLOSEST_INSIDE, _CLOSEST_OUTSIDE = 3, 2


def explain_articles(
    store: Store, article_id: str, other_id: str | None = None
) -> PlaceExplanation | PairExplanation:
    """The stored events of one or two articles, with the evidence and the bits behind them."""
    require_build(store)
    if article_id == other_id:
        raise KBuilderError("Give two different articles, or only one.")
    asked = [article_id] if other_id is None else [article_id, other_id]
    own = store.read(REPORTS, where={"article": asked})
    for missing in (one for one in asked if one not in own["article"]):
        if store.read(ARTICLE, ["id"], {"id": [missing]}).height:
            raise KBuilderError(f"Article {missing} is in no event yet. Run `kbuilder build`.")
        raise NotFoundError(
            f"No article has the id {missing}. `kbuilder show EVENT` lists an event's articles."
        )
    with step("Measuring the graph"):
        reports = _with_stories(store, _context(store, own))
        corpus = load_corpus(store, reports["id"].to_list())
        placed = corpus.articles.select("id", "title", "lead", "source")
        placed = placed.join(reports, on="id", maintain_order="left")
        event_of, parent_of, root_of = (
            placed[name].rank("dense").to_numpy() for name in ("event", "parent", "root")
        )
        weights = load_weights(past_builds(store)[0]["settings"].get("weights"))
        explainer = Explainer(corpus, type_articles(store, corpus).scores, weights, event_of)
    rows = [placed["id"].to_list().index(one) for one in asked]

    def described(row: int) -> PlacedArticle:
        return _described(store, placed.row(row, named=True))

    def compared(others: Sequence[int]) -> list[CloseArticle]:
        return [{**described(row), **explainer.compare(rows[0], row)} for row in others]

    first, last = rows[0], rows[-1]
    is_one_event = event_of[first] == event_of[last]
    # The narrowest groups that differ, and the one that the first would join
    if root_of[first] != root_of[last]:
        own, joined = root_of == root_of[first], root_of == root_of[last]
    elif parent_of[first] != parent_of[last]:
        own, joined = parent_of == parent_of[first], parent_of == parent_of[last]
    else:
        own, joined = event_of == event_of[first], parent_of == parent_of[first]
    event_terms, story_terms = (
        explainer.as_one_event(first, last),
        explainer.as_one_story(own, joined),
    )
    common: Explanation = {
        "articles": [described(row) for row in rows],
        "measured_on": len(corpus),
        "event_bits": sum(event_terms.values(), 0.0),
        "event_terms": event_terms,
        "super_event_bits": sum(story_terms.values()) if story_terms else None,
        "super_event_terms": story_terms,
        "notes": _notes(store, len(corpus) == CONTEXT_ARTICLES < store.count(ARTICLE)),
    }
    if other_id is None:
        inside = compared(explainer.closest(first, _CLOSEST_INSIDE, in_event=True))
        outside = compared(explainer.closest(first, _CLOSEST_OUTSIDE, in_event=False))
        return PlaceExplanation({**common, "closest_inside": inside, "closest_outside": outside})
    pair: PairExplanation = {**common, **explainer.compare(first, last), "relation": "same event"}
    if is_one_event:
        pair["super_event_bits"], pair["super_event_terms"] = None, {}
    else:
        pair["relation"] = "same super-event" if root_of[first] == root_of[last] else "apart"
    return pair


def _context(store: Store, own: pl.DataFrame) -> pl.DataFrame:
    """Frame[id, published, copy_of, event] of the reports' events, then of the nearest days."""
    asked, events = own["article"].to_list(), own["event"].to_list()
    unseen = hidden_articles(store)
    unseen = (unseen if unseen.isdisjoint(asked) else set()) | unbuilt_articles(store)
    own_days = store.read(ARTICLE, ["published"], {"id": asked})["published"]
    distance = pl.min_horizontal((pl.col("published") - day).abs() for day in own_days)
    days = store.tally(ARTICLE, "published").sort(distance)
    is_needed = pl.col("count").cum_sum() - pl.col("count") < CONTEXT_ARTICLES + len(unseen)
    near = days.filter(distance <= distance.filter(is_needed).max())["published"].to_list()
    ids = set(store.read(ARTICLE, ["id"], {"published": near})["id"]) - unseen
    ids.update(store.read(REPORTS, ["article"], {"event": events})["article"])
    reports = store.read(ARTICLE, ["id", "published", "digest"], {"id": ids}).join(
        store.read(REPORTS, ["article", "event", "copy_of"], {"article": ids}),
        left_on="id",
        right_on="article",
    )
    nearest = ~pl.col("id").is_in(asked), ~pl.col("event").is_in(events), distance, "digest"
    return reports.sort(nearest).head(CONTEXT_ARTICLES)


def _with_stories(store: Store, reports: pl.DataFrame) -> pl.DataFrame:
    """With each event's nearest and topmost story, or itself: `parent` and `root`."""
    parts = store.read(SUB_EVENT_OF, where={"part": with_wholes(store, set(reports["event"]))})
    roots = parents = reports["event"].replace(parts["part"], parts["whole"])
    while roots.is_in(parts["part"].implode()).any():
        roots = roots.replace(parts["part"], parts["whole"])
    return reports.with_columns(parent=parents, root=roots)


def _described(store: Store, report: dict[str, Any]) -> PlacedArticle:
    events = summaries(store, [report["event"], report["root"]], hidden=True)
    event, root = events[report["event"]], events[report["root"]]
    return {
        "id": report["id"],
        "title": report["title"] or report["lead"],
        "published": report["published"],
        "source": report["source"],
        "copy_of": report["copy_of"],
        "event": event,
        "super_event": None if root is event else root,
        "event_grounds": grounds_of(store, event["id"]),
        "super_event_grounds": {} if root is event else grounds_of(store, root["id"]),
    }


def _notes(store: Store, is_sample: bool) -> list[str]:
    """Why the bits measured now may not be those that decided the stored events."""
    last = past_builds(store)[0]
    reasons = {
        f"The graph was measured on the nearest {CONTEXT_ARTICLES:,} articles only.": is_sample,
        "Updates since the last full build kept some events as they were.": not last["full"],
        "Your edits overrule the bits: see `kbuilder edits`.": bool(edits_in_force(store)),
        "These events come from another coarsening than the default, whose bits are shown.": (
            last["settings"]["coarsening"] != "default"
        ),
    }
    return [note for note, applies in reasons.items() if applies]
