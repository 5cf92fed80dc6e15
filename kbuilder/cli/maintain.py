"""`kbuilder status`, `check`, `retract`, `copy` and `reset`."""

from dataclasses import asdict
from typing import Annotated

import typer

from kbuilder.cli.common import JsonOption, StoreOption, opened, some_of
from kbuilder.cli.output import plain, print_facts, print_json, say
from kbuilder.records import Status

app = typer.Typer()

_IDS_SHOWN = 5


@app.command()
def status(store: StoreOption = None, as_json: JsonOption = False) -> None:
    """Show what is stored, the last build and pending work."""
    with opened(store) as kb:
        state = kb.status()
    if as_json:
        print_json(state)
    elif state["articles"]:
        print_facts(_status_facts(state))
    else:
        say(f"{state['store']} has no articles. Run `kbuilder build FILE` first.")


@app.command()
def check(store: StoreOption = None, as_json: JsonOption = False) -> None:
    """Verify the graph's invariants. Exits with 1 if one is broken."""
    with opened(store) as kb:
        violations, state = kb.check(), kb.status()
    if as_json:
        print_json([asdict(violation) for violation in violations])
    elif violations:
        for violation in violations:
            say(f"{violation.rule} ({len(violation.ids):,}): {some_of(violation.ids, _IDS_SHOWN)}")
        say("`kbuilder build --full` derives the events again, and redoes stale annotations.")
    else:
        say(f"All invariants hold: {state['articles']:,} articles, {state['events']:,} events.")
    raise typer.Exit(bool(violations))


@app.command()
def retract(
    article_ids: Annotated[
        list[str] | None, typer.Argument(metavar="[ARTICLE]...", help="Ids of articles.")
    ] = None,
    source: Annotated[
        str | None, typer.Option(metavar="NAME", help="Every article of this outlet.")
    ] = None,
    store: StoreOption = None,
) -> None:
    """Delete articles and all that is derived from them. Later ingests skip them."""
    with opened(store) as kb:
        count = kb.retract(*article_ids or (), source=source)
    say(f"Retracted {count:,} {'article' if count == 1 else 'articles'}.")


@app.command()
def copy(
    to: Annotated[str, typer.Option(metavar="FOLDER|URI", help="The store to copy into.")],
    overwrite: Annotated[
        bool, typer.Option("--overwrite", help="Replace a knowledge base that is there.")
    ] = False,
    store: StoreOption = None,
) -> None:
    """Copy everything to another store. This is also backup and restore."""
    with opened(store) as kb:
        kb.copy_to(to, overwrite=overwrite)
        say(f"Copied {kb.location} to {to}.")


@app.command()
def reset(
    yes: Annotated[bool, typer.Option("--yes", "-y", help="Do not ask.")] = False,
    store: StoreOption = None,
) -> None:
    """Delete all of kbuilder's data in a store, and nothing else."""
    with opened(store) as kb:
        if not yes:
            state = kb.status()
            question = f"Delete {state['articles']:,} articles, {state['events']:,} events and "
            question += f"{state['edits']:,} edits from {plain(state['store'])}?"
            typer.confirm(question, abort=True, err=True)
        kb.reset()
        say(f"{kb.location} is empty.")


def _status_facts(state: Status) -> dict[str, object]:
    facts: dict[str, object] = {
        label: template.format(**state)
        for label, template in {
            "Store": "{store}",
            "Articles": "{articles:,}, from {first_published} to {last_published}",
            "Entities": "{entities:,}",
            "Events": "{events:,}: {confident_events:,} confident, {super_events:,} super-events",
            "Relations": "{dynamic_relations:,}, in {clusters:,} clusters",
            "Edits": "{edits:,}",
        }.items()
    }
    if build := state["last_build"]:
        kind = "full" if build["full"] else "an update"
        facts["Last build"] = f"{build['id']} ({kind}), {build['finished_at']}"
        facts["Settings"] = ", ".join(
            f"{k}={v}" for k, v in build["settings"].items() if v is not None
        )
    pending, reason = state["pending_articles"], state["full_build_due"]
    facts["Pending"] = f"{pending:,} articles: run `kbuilder build`" if pending else "nothing"
    facts["Full build"] = reason and f"due, as {reason}: run `kbuilder build --full`"
    return facts
