"""Users' corrections to events. Each is logged, applied at once, and replayed by every build.

The stages of a build are imported late: most edits need none, and should not wait for them.
"""

from collections.abc import Sequence
from contextlib import AbstractContextManager
from typing import Any

import polars as pl

from kbuilder.edits import (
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
from kbuilder.pipeline.build.differences import compare, stage_differences
from kbuilder.pipeline.build.ids import Anchors, stage_ids
from kbuilder.pipeline.build.update import Update
from kbuilder.pipeline.edit_log import decoded, edits_in_force, record_edit
from kbuilder.pipeline.event_graph import EventGraph, events_of, with_parts, with_wholes
from kbuilder.pipeline.history import last_settings, record_build, require_full_build
from kbuilder.pipeline.lookup import dissolved_into, find_event, require_articles
from kbuilder.pipeline.past.journal import commit
from kbuilder.pipeline.reversal import stage_forgetting_reversals, stage_reversal, stage_reversing
from kbuilder.pipeline.verdicts import with_verdicts
from kbuilder.store import Store
from kbuilder.store.changes import Changes
from kbuilder.store.schema import EDIT, EVENT, FORMER_EVENT, HAS_TYPE, REPORTS, SUB_EVENT_OF
from kbuilder.system import as_text

_BEARING_ON_OTHERS = (MergeEvents, SplitEvent, HideEvent, LinkEvent, UnlinkEvent)
_MEMBERS = {"event": pl.String, "article": pl.String, "whole": pl.Boolean}


def merge_events(store: Store, event_ids: Sequence[str], note: str | None = None) -> int:
    """Make these one event. Like the other edits, it returns the edit's number."""
    with editing(store):
        events = {event["id"]: event for event in (event_to_edit(store, key) for key in event_ids)}
        if len(events) < 2:
            raise KBuilderError("Name two or more different events to merge.")
        hidden = [key for key, event in events.items() if event["hidden"]]
        if 0 < len(hidden) < len(events):
            raise KBuilderError(
                f"{hidden[0]} is hidden, and {min(events.keys() - hidden)} is not. "
                "Hide both, or undo the hiding (see `kbuilder edits`), and then merge them."
            )
        summary = "Merge " + " with ".join(f"“{event['name']}”" for event in events.values())
        merged = [as_articles(store, key) for key in events]
        return apply_edits(store, [(MergeEvents(events=merged, note=note), summary)])[0]


def split_event(
    store: Store, event_id: str, leaving: Sequence[str] = (), note: str | None = None
) -> int:
    """Take articles or parts out of an event; with none named, dissolve a super-event."""
    with editing(store):
        event = event_to_edit(store, event_id)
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
        before = as_articles(store, event["id"])
        return apply_edits(store, [(SplitEvent(groups=listed, event=before, note=note), summary)])[
            0
        ]


def rename_event(store: Store, event_id: str, name: str, note: str | None = None) -> int:
    if not (name := " ".join(as_text(name).split())):
        raise KBuilderError("The new name is empty.")
    with editing(store):
        event = event_to_edit(store, event_id)
        edit = RenameEvent(event=as_articles(store, event["id"]), name=name, note=note)
        return apply_edits(store, [(edit, f"Rename “{event['name']}” to “{name}”")])[0]


def retype_event(store: Store, event_id: str, name_or_id: str, note: str | None = None) -> int:
    from kbuilder.pipeline.type_names import find_type
    from kbuilder.types.categories import type_name

    with editing(store):
        event, synset = event_to_edit(store, event_id), find_type(store, name_or_id)
        summary = f"Retype “{event['name']}” as {type_name(synset)} ({synset})"
        edit = RetypeEvent(event=as_articles(store, event["id"]), type=synset, note=note)
        return apply_edits(store, [(edit, summary)])[0]


def hide_event(store: Store, event_id: str, note: str | None = None) -> int:
    """Hide an event with its own reports. The parts of a super-event stay, and stand alone."""
    with editing(store):
        event = event_to_edit(store, event_id)
        reports = store.read(REPORTS, where={"event": [event["id"]]})["article"].to_list()
        edit = HideEvent(event=as_articles(store, event["id"]), reports=reports, note=note)
        return apply_edits(store, [(edit, f"Hide “{event['name']}”")])[0]


def undo_edit(store: Store, number: int) -> str:
    """Withdraw an edit of an event or an entity, and return its summary."""
    with editing(store):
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
        commit(store, changes)
        if not isinstance(edit, EventEdit):
            from kbuilder.pipeline.build.run import build_again

            build_again(store)
    return str(found["summary"].item())


def editing(store: Store) -> AbstractContextManager[None]:
    require_articles(store)  # first, since `writing` would create a store
    return store.writing()


def event_to_edit(store: Store, event_id: str) -> dict[str, Any]:
    """No one event stands for one that has dissolved."""
    if successors := dissolved_into(store, event_id):
        raise KBuilderError(f"Event {event_id} has dissolved into {', '.join(successors)}.")
    return find_event(store, event_id)


def apply_edits(store: Store, made: Sequence[tuple[EventEdit, str]]) -> list[int]:
    """Log edits with their summaries, and apply them in one commit, which counts as a build."""
    if not made:
        return []
    changes, edits = Changes(), [edit for edit, _ in made]
    for edit, summary in made:
        record_edit(store, changes, edit, summary)
    if any(isinstance(edit, _BEARING_ON_OTHERS) for edit in edits):
        articles = {article for edit in edits for article in edit.articles()}
        every = [*_without_structure(edits_in_force(store)), *edits]
        update = Update(articles, edits=every, regroup=False, turning=_hidden_by(edits))
        _stage_update(store, changes, update)
    else:
        _stage_verdicts(store, changes, edits)
    if len(edits) == 1:
        stories = with_wholes(store, [event.id for event in edits[0].described() if event.id])
        stage_reversal(store, changes, edits[0].number, with_parts(store, stories))
    else:
        stage_forgetting_reversals(store, changes)
    commit(store, changes)
    return [edit.number for edit in edits]


def _stage_verdicts(store: Store, changes: Changes, edits: Sequence[EventEdit]) -> None:
    said = [(edit.event.id or "", edit) for edit in edits if isinstance(edit, OneEventEdit)]
    old = EventGraph.read(store, [event for event, _ in said])
    new = with_verdicts(store, changes, old, said)
    if types := set(new[HAS_TYPE]["type"]) - set(old[HAS_TYPE]["type"]):
        from kbuilder.pipeline.types import stage_taxonomy

        stage_taxonomy(store, changes, types)
    stage_ids(store, changes, old, new, Anchors.read(store, old))
    new.stage_over(
        old, changes, record_build(store, changes, last_settings(store), 0, is_full=False)
    )


def _stage_update(store: Store, changes: Changes, update: Update) -> None:
    from kbuilder.pipeline.build.updating import stage_update

    stage_update(store, changes, last_settings(store), update)


def _stage_differences(store: Store, changes: Changes, old: EventGraph, new: EventGraph) -> None:
    successors = stage_ids(store, changes, old, new, Anchors.read(store, old, undoing=True))
    if not old.shown_members.sort(pl.all()).equals(new.shown_members.sort(pl.all())):
        stage_differences(store, changes, compare(old, new, successors))
    record_build(store, changes, last_settings(store), 0, is_full=False)


def _stage_without(store: Store, changes: Changes, edit: EventEdit) -> None:
    """Stage the events of an edit's articles as the other edits make them."""
    stage_forgetting_reversals(store, changes)
    if not (articles := edit.articles()):
        return  # all were retracted
    others = [other for other in edits_in_force(store) if other.number != edit.number]
    if not isinstance(edit, OneEventEdit):
        update = Update(articles, edits=others, undoing=True, former=_ended_events(store, edit))
    else:
        events = events_of(store, articles)
        if edit.event.whole:
            above = {"whole": with_wholes(store, events)}
            events = set(store.read(SUB_EVENT_OF, ["whole"], above)["whole"])
        anew = () if isinstance(edit, HideEvent) else {*events, edit.event.id or ""}
        update = Update(
            articles,
            edits=_without_structure(others),
            regroup=False,
            anew=anew,
            turning=_hidden_by([edit]),
            undoing=True,
        )
    _stage_update(store, changes, update)


def _ended_events(store: Store, edit: EventEdit) -> pl.DataFrame:
    """As `EventGraph.members`: the events whose ids the edit ended."""
    events = {event.id: event for event in edit.described()}
    ended = store.read(FORMER_EVENT, ["id"], {"id": events.keys() - {None}})["id"]
    rows = [(key, one, events[key].whole) for key in ended for one in events[key].articles]
    return pl.DataFrame(rows, _MEMBERS, orient="row")


def _hidden_by(edits: Sequence[Edit]) -> list[str]:
    return [one for edit in edits if isinstance(edit, HideEvent) for one in edit.reports]


def _without_structure(edits: Sequence[Edit]) -> list[Edit]:
    """Those to replay on the stored events, which are merged and split already."""
    return [edit for edit in edits if not isinstance(edit, MergeEvents | SplitEvent)]


def as_articles(store: Store, event_id: str) -> EventAsItWas:
    return as_it_is(EventGraph.read(store, [event_id], (EVENT, REPORTS, SUB_EVENT_OF)), event_id)


def as_it_is(graph: EventGraph, event_id: str) -> EventAsItWas:
    return EventAsItWas(
        id=event_id,
        articles=sorted(_articles_of(graph, event_id)),
        whole=event_id in graph[SUB_EVENT_OF]["whole"],
        as_of=graph[EVENT].filter(id=event_id)["last_report"].item(),
    )


def _articles_of(graph: EventGraph, event_id: str) -> set[str]:
    return set(graph.members.filter(event=event_id)["article"])
