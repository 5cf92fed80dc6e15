"""The queue out as a spreadsheet, decisions back from it, and decisions as labels for a fit."""

from collections import defaultdict
from dataclasses import replace
from pathlib import Path

from kbuilder.edits import Accept, Reject, SplitEvent
from kbuilder.errors import KBuilderError
from kbuilder.export.destination import destination
from kbuilder.export.review_sheet import write_review_sheet
from kbuilder.export.spreadsheets import write_sheet
from kbuilder.pipeline.edit_log import edits_in_force
from kbuilder.pipeline.export import output_path
from kbuilder.pipeline.review.deciding import Answer, Decision
from kbuilder.records import Question
from kbuilder.sources.tables import read_table
from kbuilder.store import Store
from kbuilder.store.schema import REPORTS

_COLUMNS = {name: (name,) for name in ("event", "fact", "decision", "note")}
_ANSWERS: dict[str, Answer] = {
    **dict.fromkeys(("accept", "accepted", "a", "yes", "y", "true"), "accept"),
    **dict.fromkeys(("reject", "rejected", "r", "no", "n", "false"), "reject"),
}
_UNDECIDED = ("", "skip", "s", "na", "nan")


def write_queue(store: Store, questions: list[Question], output: str | Path) -> None:
    with destination(_csv_path(store, output)) as file:
        write_review_sheet(questions, file)


def read_decisions(path: str | Path, encoding: str | None) -> list[Decision]:
    """Accepting an event accepts those of its facts that the sheet lists and does not reject."""
    decisions, shown = [], defaultdict(list)
    for row in read_table(path, _COLUMNS, ("event", "decision"), encoding):
        event, fact, written, note = (row.text(role).strip() for role in _COLUMNS)
        shown[event.lower()].append(fact)
        if written.lower() in _UNDECIDED:
            continue
        if not (answer := _ANSWERS.get(written.lower())):
            raise row.refusal(f"the decision “{written[:40]}” is neither accept nor reject")
        if not event:
            raise row.refusal("it has a decision, but no event")
        decisions.append(Decision(event.lower(), answer, fact or None, note, row.place))
    return [replace(one, shown=shown[one.event]) for one in decisions]


def write_labels(store: Store, output: str | Path) -> int:
    """Returns how many articles have one.

    Stories are a batch of their own, since their parts may be wrong as events. A rejected event of
    several reports gives none: it may be no news, or two events.
    """
    labels: dict[str, tuple[str, ...]] = {}

    def label(articles: list[str], event: str = "", story: str = "", happening: str = "") -> None:
        for one in articles:
            if story or one not in labels or not labels[one][2]:
                labels[one] = (one, event, story, happening, "stories" if story else "events")

    for edit in edits_in_force(store):
        name = f"edit {edit.number}"
        if isinstance(edit, SplitEvent) and edit.event and edit.event.whole:
            for number, group in enumerate(edit.groups):
                label(group, story=f"{name} side {number}")
        elif isinstance(edit, Accept) and edit.itself:
            level = {"story": name} if edit.event.whole else {"event": name, "happening": "true"}
            label(edit.event.articles, **level)
        elif isinstance(edit, Reject) and edit.itself and edit.event.whole:
            for one, part in store.read(
                REPORTS, ["article", "event"], {"article": edit.event.articles}
            ).rows():
                label([one], story=part)
        elif isinstance(edit, Reject) and edit.itself and len(edit.event.articles) == 1:
            label(edit.event.articles, happening="false")
    if not labels:
        raise KBuilderError("No event has been accepted or rejected. Run `kbuilder review` first.")
    with destination(_csv_path(store, output)) as file:
        write_sheet(file, ("id", "event", "story", "happening", "batch"), sorted(labels.values()))
    return len(labels)


def _csv_path(store: Store, output: str | Path) -> Path | None:
    path = output_path(store, output)
    if path and path.suffix.lower() not in (".csv", ""):
        raise KBuilderError(
            f"This is written as CSV, which any spreadsheet opens. Call it {path.stem}.csv."
        )
    return path
