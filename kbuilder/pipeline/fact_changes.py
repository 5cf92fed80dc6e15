"""What has become of events since a build, down to each asserted fact."""

import polars as pl

from kbuilder.events.lineage import origins_in
from kbuilder.pipeline.build.differences import compare, in_order
from kbuilder.pipeline.earlier import as_of
from kbuilder.pipeline.event_graph import EventGraph
from kbuilder.pipeline.events.listing import grouped
from kbuilder.pipeline.events.selection import EventFilter, conditions
from kbuilder.pipeline.lookup import require_build
from kbuilder.pipeline.past.journal import Since, find_build
from kbuilder.records import CONFIDENT, EventChange, Listing
from kbuilder.store import Store
from kbuilder.store.schema import (
    BUILD,
    CHANGE,
    ENTITY,
    EVENT,
    EVENT_TYPE,
    FORMER_EVENT,
    HAPPENED_BEFORE,
    HAS_TYPE,
    PARTICIPATED_IN,
    SUB_EVENT_OF,
)
from kbuilder.terms import DATE_LENGTH

_KEY = ("event", "about", "key")
_ORDER = (
    "asserted",
    "review",
    "name",
    "day",
    "type",
    "place",
    "actor",
    "subject",
    "story",
    "follows",
    "same as",
)
_SINGLE = ("asserted", "review", "name", "day", "type", "story")


def changes_since(store: Store, since: Since | None, wanted: EventFilter) -> Listing[EventChange]:
    """Of the events that passed the filter then, or do now. By default, in the last build."""
    require_build(store)
    past = as_of(store, find_build(store, store.count(BUILD) - 1 if since is None else since))
    written = past.written_events()
    old, new = EventGraph.read(past, written), EventGraph.read(store, written)
    ended = dict.fromkeys(set(old[EVENT]["id"]) - set(new[EVENT]["id"]))
    ended.update(store.read(FORMER_EVENT, ["id", "successor"], {"id": list(ended)}).rows())
    differences = compare(old, new, {**origins_in(old.members, new.members), **ended})
    facts = _differing(_facts(past, _masked(old, new.hidden_articles)), _facts(store, new))
    others = new[EVENT].join(facts, left_on="id", right_on="event", how="semi")
    others = others.with_columns(change=pl.lit("changed"), reports_before="reports", other=None)
    rows = pl.concat([CHANGE.conform(differences), CHANGE.conform(others)]).unique(
        "id", keep="first"
    )
    chosen = set[str]()
    for state in (past, store):
        where = conditions(state, wanted, within=set(rows["id"]))
        chosen.update(state.read(EVENT, ["id"], where)["id"])
    chosen -= set(new[EVENT].filter("hidden")["id"]) | _all_hidden(old, new.hidden_articles)
    rows = in_order(rows.filter(pl.col("id").is_in(list(chosen))))
    changes, by_event = (
        Listing.of(EventChange, rows.with_columns(facts=None)),
        grouped(facts, "event"),
    )
    for change in changes:
        change["facts"] = by_event[change["id"]]
    return changes


def _all_hidden(graph: EventGraph, hidden: set[str]) -> set[str]:
    is_hidden = pl.col("article").is_in(list(hidden))
    return set(graph.members.filter(is_hidden.all().over("event"))["event"])


def _masked(graph: EventGraph, hidden: set[str]) -> EventGraph:
    """A story may have been named after a part that is hidden now."""
    holding = graph.members.filter(pl.col("article").is_in(list(hidden)))["event"].implode()
    name = pl.when(pl.col("id").is_in(holding)).then(pl.lit("(withheld)")).otherwise("name")
    return EventGraph(graph.tables | {EVENT: graph[EVENT].with_columns(name=name)})


def _facts(store: Store, graph: EventGraph) -> pl.DataFrame:
    """Frame[event, about, key, value]. A fact is the same as long as its key is."""
    events = graph[EVENT].filter(~pl.col("hidden")).rename({"id": "event"})

    def own(about: str, value: pl.Expr) -> pl.DataFrame:
        return events.select("event", about=pl.lit(about), key=value, value=value).drop_nulls()

    def named(rows: pl.DataFrame, about: pl.Expr, key: str, names: pl.DataFrame) -> pl.DataFrame:
        rows = rows.select("event", about=about, key=key)
        return rows.join(names.select(key="id", value="name"), on="key")

    types, roles = (graph[table].filter("asserted") for table in (HAS_TYPE, PARTICIPATED_IN))
    length = pl.col("date_precision").replace_strict(DATE_LENGTH, return_dtype=pl.Int64)
    day = pl.col("start_date").cast(pl.String).str.head(length)
    names = events.select("name", id="event")
    links = events.select("event", "same_as").explode("same_as").drop_nulls()
    return pl.concat(
        [
            own(
                "asserted",
                pl.when(pl.col("confidence") >= CONFIDENT)
                .then(pl.lit("yes"))
                .otherwise(pl.lit("no")),
            ),
            own("review", pl.col("review")),
            own("name", pl.col("name")),
            own("day", pl.when("date_asserted").then(day)),
            named(types, pl.lit("type"), "type", store.read(EVENT_TYPE)),
            named(
                roles,
                pl.col("role"),
                "entity",
                store.read(ENTITY, ["id", "name"], {"id": set(roles["entity"])}),
            ),
            named(graph[SUB_EVENT_OF].rename({"part": "event"}), pl.lit("story"), "whole", names),
            named(
                graph[HAPPENED_BEFORE].rename({"later": "event"}),
                pl.lit("follows"),
                "earlier",
                names,
            ),
            links.select("event", about=pl.lit("same as"), key="same_as", value="same_as"),
        ]
    )


def _differing(old: pl.DataFrame, new: pl.DataFrame) -> pl.DataFrame:
    """Frame[event, about, before, after]. What an event has only one of changes in one row."""
    slot = pl.when(pl.col("about").is_in(_SINGLE)).then(pl.lit("")).otherwise("key")
    gone, come = (
        one.join(other, on=_KEY, how="anti").select(
            "event", "about", pl.col("value").alias(side), key=slot
        )
        for one, other, side in ((old, new, "before"), (new, old, "after"))
    )
    both = gone.join(come, on=_KEY, how="full", coalesce=True)
    return both.sort(pl.col("about").cast(pl.Enum(_ORDER)), "before", "after").drop("key")
