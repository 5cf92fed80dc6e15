"""`kbuilder explain`."""

from typing import Annotated, cast

import typer

from kbuilder.cli.common import JsonOption, StoreOption, opened
from kbuilder.cli.output import print_facts, print_json, say, warn
from kbuilder.records import (
    Comparison,
    EventSummary,
    PairExplanation,
    PlacedArticle,
    PlaceExplanation,
)
from kbuilder.terms import as_sum, listed

app = typer.Typer()

_VERDICTS = {
    "same event": "They report the same event.",
    "same super-event": "They report different events of one super-event.",
    "apart": "They report unrelated events.",
}


@app.command()
def explain(
    article: Annotated[str, typer.Argument(metavar="ARTICLE", help="An article's id.")],
    other: Annotated[
        str | None, typer.Argument(metavar="[OTHER]", help="An article to compare it with.")
    ] = None,
    store: StoreOption = None,
    as_json: JsonOption = False,
) -> None:
    """Say why an article is in its event.

    With two articles, say why they are together or apart.
    """
    with opened(store) as kb:
        account = kb.explain(article) if other is None else kb.explain(article, other)
    if as_json:
        print_json(account)
        return
    for described in account["articles"]:
        grounds = described["event_grounds"] | described["super_event_grounds"]
        _print_article(
            described, {claim.capitalize(): as_sum(terms) for claim, terms in grounds.items()}
        )
        say()
    if other is None:
        _print_place(cast(PlaceExplanation, account))
    else:
        _print_verdict(cast(PairExplanation, account))
    for note in account["notes"]:
        warn(note)


def _print_article(article: PlacedArticle, facts: dict[str, object]) -> None:
    def named(event: EventSummary | None) -> str:
        facts = "{name} ({id}; reports: {reports:,}; confidence: {confidence:.2f})"
        return facts.format(**event) if event else ""

    say(article["title"], "bold")
    origin = (article["id"], article["published"], article["source"])
    print_facts(
        {
            "Article": ", ".join(str(fact) for fact in origin if fact),
            "Copy of": article["copy_of"],
            "Event": named(article["event"]),
            "Part of": named(article["super_event"]),
            **facts,
        }
    )


def _print_place(account: PlaceExplanation) -> None:
    if account["articles"][0]["copy_of"]:
        say("It is a syndicated copy, so it goes where its original goes.")
    if account["closest_inside"]:
        say(f"Its place in the event {_effect(account['event_terms'])}.")
    else:
        say("It is its event's only independent report.")
    if account["super_event_bits"] is not None:
        say(f"The event's place in the super-event {_effect(account['super_event_terms'])}.")
    closest = {"in its event": account["closest_inside"], "elsewhere": account["closest_outside"]}
    for where, articles in closest.items():
        for close in articles:
            say()
            say(f"Close to it, {where}:")
            _print_article(close, _comparison(close))


def _print_verdict(account: PairExplanation) -> None:
    say(_VERDICTS[account["relation"]], "bold")
    if account["copies"]:
        say("They are syndicated copies of one report.")
        return
    print_facts(_comparison(account))
    say()
    if account["relation"] == "same event":
        say(f"The first one's place in the event {_effect(account['event_terms'])}.")
        return
    say(f"Making one event of the two {_effect(account['event_terms'])}.")
    is_apart = account["relation"] == "apart"
    nesting = "One super-event for both" if is_apart else "The first one's place in the super-event"
    say(f"{nesting} {_effect(account['super_event_terms'])}.")


def _comparison(pair: Comparison) -> dict[str, object]:
    return {
        "Shared entities": ", ".join(pair["shared_entities"]) or "none",
        "Shared words": ", ".join(pair["shared_words"]) or "none",
        "Days apart": "{published_days_apart} as published, {happened_days_apart} as "
        "happened".format(**pair),
        "Same event": as_sum(pair["evidence"]),
        "Same story": as_sum(pair["story_evidence"]),
    }


def _effect(terms: dict[str, float]) -> str:
    bits = sum(terms.values())
    return f"{'saves' if bits > 0 else 'costs'} {abs(bits):.1f} bits: {listed(terms)}"
