"""Users' corrections to events. Each is logged, applied at once, and replayed by every build."""

from collections.abc import Collection, Sequence
from contextlib import AbstractContextManager

import polars as pl

from kbuilder.edits import (
    BY_USER,
    Edit,
    EventAsItWas,
    EventEdit,
    HideEvent,
    LinkEvent,
    MergeEvents,
    OneEventEdit,
    RenameEvent,
    RetypeEvent,
    SplitEvent,
    UnlinkEvent,
)
from kbuilder.errors import KBuilderError
from kbuilder.events.lineage import Lineage, successors_in
from kbuilder.pipeline.build.differences import compare, stage_differences
from kbuilder.pipeline.build.run import build_again, last_settings, stage_update
from kbuilder.pipeline.build.scope import Update
from kbuilder.pipeline.edit_log import decoded, edits_in_force, record_edit
from kbuilder.pipeline.event_graph import EventGraph, with_parts, with_wholes
from kbuilder.pipeline.events.known import find_known_iri
from kbuilder.pipeline.history import record_build, require_full_build
from kbuilder.pipeline.lookup import find_event, require_articles
from kbuilder.pipeline.reversal import stage_forgetting_reversals, stage_reversal, stage_reversing
from kbuilder.pipeline.types import find_type, stage_taxonomy
from kbuilder.store import Store
from kbuilder.store.changes import Changes
from kbuilder.store.schema import EDIT, EVENT, FORMER_EVENT, HAS_TYPE, REPORTS, SUB_EVENT_OF
from kbuilder.system import as_text
from kbuilder.types.categories import type_name

_MEMBERS = {"event": pl.String, "article": pl.String, "whole": pl.Boolean}


def merge_events(store: Store, event_ids: Sequence[str]) -> int:
    """Make these one event. Like the other edits, it returns the edit's number."""
    with _editing(store):
        events = {event["id"]: event for event in (find_event(store, key) for key in event_ids)}
        if len(events) < 2:
            raise KBuilderError("Name two or more different events to merge.")
        hidden = [key for key, event in events.items() if event["hidden"]]
        if 0 < len(hidden) < len(events):
            raise KBuilderError(
                f"{hidden[0]} is hidden, and {min(events.keys() - hidden)} is not. "
                "Hide both, or undo the hiding (see `kbuilder edits`), and then merge them."
            )
        summary = "Merge " + " with ".join(f"“{event['name']}”" for event in events.values())
        merged = [_as_articles(store, key) for key in events]
        return _rearrange(store, MergeEvents(events=merged), summary)


def split_event(store: Store, event_id: str, leaving: Sequence[str] = ()) -> int:
    """Take articles or parts out of an event; with none named, dissolve a super-event."""
    with _editing(store):
        event = find_event(store, event_id)
        graph = EventGraph.read(store, [event["id"]])
        inside = with_parts(store, [event["id"]]) - {event["id"]}
        articles = _articles_of(graph, event["id"])
        if leaving:
            if strangers := set(leaving) - articles - inside:
                raise KBuilderError(
                    f"{min(strangers)} is no article or part of {event['id']}. "
                    f"See `kbuilder show {event['id']}`."
                )
            moved = articles.intersection(leaving).union(*(_articles_of(graph, k) for k in leaving))
            groups = [articles - moved, moved]
            summary = f"Split {', '.join(leaving)} from “{event['name']}”"
        else:
            parts = graph[SUB_EVENT_OF].filter(whole=event["id"])["part"]
            own = set(graph[REPORTS].filter(event=event["id"])["article"])
            groups = [own, *(_articles_of(graph, part) for part in parts)]
            summary = f"Dissolve “{event['name']}”"
        if len(listed := [sorted(group) for group in groups if group]) < 2:
            raise KBuilderError("Name the articles or parts to take out, and leave at least one.")
        before = _as_articles(store, event["id"])
        return _rearrange(store, SplitEvent(groups=listed, event=before), summary)


def rename_event(store: Store, event_id: str, name: str) -> int:
    if not (name := " ".join(as_text(name).split())):
        raise KBuilderError("The new name is empty.")
    with _editing(store):
        event, changes = find_event(store, event_id), Changes()
        changes.put(EVENT, EVENT.frame([event | {"name": name}]))
        summary = f"Rename “{event['name']}” to “{name}”"
        edit = RenameEvent(event=_as_articles(store, event["id"]), name=name)
        record_edit(store, changes, edit, summary)
        return _commit(store, changes, edit)


def retype_event(store: Store, event_id: str, name_or_id: str) -> int:
    with _editing(store):
        event, changes = find_event(store, event_id), Changes()
        synset = find_type(store, name_or_id)
        row = HAS_TYPE.frame([{"event": event["id"], "type": synset, **BY_USER}])
        changes.replace(HAS_TYPE, store.read(HAS_TYPE, where={"event": [event["id"]]}), row)
        stage_taxonomy(store, changes, {synset})
        summary = f"Retype “{event['name']}” as {type_name(synset)} ({synset})"
        edit = RetypeEvent(event=_as_articles(store, event["id"]), type=synset)
        record_edit(store, changes, edit, summary)
        return _commit(store, changes, edit)


def link_event(store: Store, event_id: str, known: str) -> int:
    """Make an event the same as a known one. Any other event that was loses that link."""
    with _editing(store):
        event, iri = find_event(store, event_id), find_known_iri(store, known)
        holders = store.read(EVENT, ["id", "same_as"]).filter(pl.col("same_as").list.contains(iri))
        others = [one for key in holders["id"] for one in _as_articles(store, key).articles]
        edit = LinkEvent(event=_as_articles(store, event["id"]), iri=iri)
        return _rearrange(store, edit, f"Link “{event['name']}” to {iri}", others)


def unlink_event(store: Store, event_id: str, known: str | None = None) -> int:
    """Part an event from one known event, or from all that it is linked to."""
    with _editing(store):
        event = find_event(store, event_id)
        iris = event["same_as"] if known is None else [find_known_iri(store, known)]
        if not iris or iris[0] not in event["same_as"]:
            links = ", ".join(event["same_as"]) or "no known event"
            raise KBuilderError(f"{event['id']} is linked to {links}. Nothing was unlinked.")
        edit = UnlinkEvent(event=_as_articles(store, event["id"]), iris=iris)
        return _rearrange(store, edit, f"Unlink “{event['name']}” from {', '.join(iris)}")


def hide_event(store: Store, event_id: str) -> int:
    """Hide an event with its own reports. The parts of a super-event stay, and stand alone."""
    with _editing(store):
        event = find_event(store, event_id)
        reports = store.read(REPORTS, where={"event": [event["id"]]})["article"].to_list()
        summary, hidden = f"Hide “{event['name']}”", _as_articles(store, event["id"])
        return _rearrange(store, HideEvent(event=hidden, reports=reports), summary)


def undo_edit(store: Store, number: int) -> str:
    """Withdraw an edit of an event or an entity, and return its summary."""
    with _editing(store):
        found = store.read(EDIT, where={"id": [str(number)]}).filter(~pl.col("undone"))
        if found.is_empty():
            raise KBuilderError(f"No edit {number} is in force. See `kbuilder edits`.")
        [edit], changes = decoded(found), Changes()
        changes.put(EDIT, found.with_columns(undone=True))
        if not isinstance(edit, EventEdit):
            require_full_build(changes, "an edit of an entity was undone")
        elif stories := stage_reversing(store, changes, number):
            _stage_differences(store, changes, *stories)
        else:
            _stage_without(store, changes, edit)
        store.commit(changes)
        if not isinstance(edit, EventEdit):
            build_again(store)
    return str(found["summary"].item())


def _editing(store: Store) -> AbstractContextManager[None]:
    require_articles(store)  # first, since `writing` would create a store
    return store.writing()


def _rearrange(store: Store, edit: EventEdit, summary: str, also: Collection[str] = ()) -> int:
    """Log and apply an edit that bears on several events: its own, and those of `also` articles."""
    changes = Changes()
    record_edit(store, changes, edit, summary)
    edits = [*_without_structure(edits_in_force(store)), edit]
    update = Update({*edit.articles(), *also}, edits=edits, regroup=False)
    stage_update(store, changes, last_settings(store), update)
    return _commit(store, changes, edit)


def _commit(store: Store, changes: Changes, edit: EventEdit) -> int:
    stories = with_wholes(store, [event.id for event in edit.described() if event.id])
    stage_reversal(store, changes, edit.number, with_parts(store, stories))
    store.commit(changes)
    return edit.number


def _stage_differences(store: Store, changes: Changes, old: EventGraph, new: EventGraph) -> None:
    successors = successors_in(old.members, new.members)
    stage_differences(store, changes, compare(old, new, Lineage([], successors, {})))
    record_build(store, changes, last_settings(store), 0, is_full=False)


def _stage_without(store: Store, changes: Changes, edit: EventEdit) -> None:
    """Stage the events of an edit's articles as the other edits make them."""
    stage_forgetting_reversals(store, changes)
    if not (articles := edit.articles()):
        return  # all were retracted
    others = [other for other in edits_in_force(store) if other.number != edit.number]
    if not isinstance(edit, OneEventEdit):
        update = Update(articles, edits=others, former=_ended_events(store, edit))
    else:
        events = set(store.read(REPORTS, ["event"], {"article": articles})["event"])
        if edit.event.whole:
            above = {"whole": with_wholes(store, events)}
            events = set(store.read(SUB_EVENT_OF, ["whole"], above)["whole"])
        anew = () if isinstance(edit, HideEvent) else events
        update = Update(articles, edits=_without_structure(others), regroup=False, anew=anew)
    stage_update(store, changes, last_settings(store), update)


def _ended_events(store: Store, edit: EventEdit) -> pl.DataFrame:
    """As `EventGraph.members`: the events whose ids the edit ended."""
    events = {event.id: event for event in edit.described()}
    ended = store.read(FORMER_EVENT, ["id"], {"id": events.keys() - {None}})["id"]
    rows = [(key, one, events[key].whole) for key in ended for one in events[key].articles]
    return pl.DataFrame(rows, _MEMBERS, orient="row")


def _without_structure(edits: Sequence[Edit]) -> list[Edit]:
    """Those to replay on the stored events, which are merged and split already."""
    return [edit for edit in edits if not isinstance(edit, MergeEvents | SplitEvent)]


def _as_articles(store: Store, event_id: str) -> EventAsItWas:
    graph = EventGraph.read(store, [event_id])
    return EventAsItWas(
        id=event_id,
        articles=sorted(_articles_of(graph, event_id)),
        whole=event_id in graph[SUB_EVENT_OF]["whole"],
        as_of=graph[EVENT].filter(id=event_id)["last_report"].item(),
    )


def _articles_of(graph: EventGraph, event_id: str) -> set[str]:
    return set(graph.members.filter(event=event_id)["article"])
