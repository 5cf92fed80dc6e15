"""Lists of known events to fit on: half of a batch's stories, among events that it does not report.

Those are famous events, stories of other years, and look-alikes of the batch's own stories.
"""

import random
import re
from collections.abc import Iterable, Iterator, Mapping, Sequence
from typing import Any

from fitting.corpora import LABELS, Batch
from kbuilder.events.known_facts import Facts, KnownEvent, Reference
from kbuilder.events.known_terms import YEARS, terms_of

Story = Mapping[str, Any]

OTHER = "other:"  # begins the IRI of an event that the batch does not report

# How often a list gives each of these
_ALIASES, _TYPES, _END, _PLACES, _PARTICIPANTS = 0.4, 0.4, 0.15, 0.25, 0.15
_DATE_LENGTHS = (10, 10, 10, 10, 10, 10, 10, 10, 7, 4, 4, 4, 0)
_YEARS_APART = (1, 1, 2, 3, 4, 4, 5, 8, 12, 20, 40, -1, -2)
_AT_A_PLACE = (
    *("Battle of {}", "Siege of {}", "Treaty of {}", "{} massacre", "{} War", "{} Conference"),
    *("{year} {} earthquake", "{year} {} floods", "{year} {} bombing", "{year} {} riots"),
    *("{year} {} general election", "{} shooting", "{} rail crash", "Invasion of {}", "{} crisis"),
)


def known_list(batch: Batch, others: Sequence[Story], name: str) -> list[KnownEvent]:
    """A story's IRI is its name. `others` are the stories of other batches."""
    draw = random.Random(f"{batch.name} {name}")
    years = set(batch.corpus.articles["published"].dt.year())
    reports = reports_of(batch)
    own = [story | _sheet(batch, sorted(reports[key])) for key, story in batch.stories.items()]
    listed = [_entry(story, story["name"], draw) for story in own if draw.random() < 0.5]
    names = {frozenset(terms_of(n)) for one in own for n in (one["name"], *one.get("aliases", ()))}
    places, named = _places(batch), frozenset().union(*names)
    # A look-alike at the place of a story might be that story.
    unnamed = [place for place in places if named.isdisjoint(terms_of(place))]
    unreported = [
        *(one for one in (*_famous(), *others) if _is_of_another_time(one, years)),
        *(_moved(story, draw.choice(_YEARS_APART)) for story in own if _recurs(story)),
        *(one for story in own if (one := _elsewhere(story, unnamed, draw))),
        *(_made_up(place, min(years), draw) for place in places for _ in range(3)),
    ]
    for number, story in enumerate(unreported):
        entry = _entry(story, f"{OTHER}{number}", draw)
        # Nothing could tell a namesake with no date from the story itself.
        is_dated = "moved" in story and (entry.facts.start or YEARS.search(entry.name))
        if is_dated or frozenset(terms_of(entry.name)) not in names:
            listed.append(entry)
    return [entry._replace(list=name) for entry in listed]


def reports_of(batch: Batch) -> dict[str, set[int]]:
    """By story, with those of the stories within it."""
    reports: dict[str, set[int]] = {name: set() for name in batch.stories}
    for article, label in enumerate(batch.labels):
        name = label.get("narrowest") or label.get("story") or label.get("wider")
        while name in reports and article not in reports[name]:
            reports[name].add(article)
            name = batch.stories[name].get("within")
    return reports


def _entry(story: Story, iri: str, draw: random.Random) -> KnownEvent:
    """The story, as a list that leaves some things out would have it."""

    def given(key: str, share: float) -> Any:
        return story.get(key, ()) if draw.random() < share else ()

    start = story.get("start", "")[: draw.choice(_DATE_LENGTHS)]
    facts = Facts(
        start=start,
        end=(start and given("end", _END)) or "",
        types=given("types", _TYPES),
        places=[Reference("", name) for name in given("places", _PLACES)],
        participants=[Reference("", name) for name in given("actors", _PARTICIPANTS)],
    )
    return KnownEvent("", iri, story["name"], given("aliases", _ALIASES), facts)


def _sheet(batch: Batch, articles: list[int]) -> dict[str, Any]:
    """The story's last day, and the places and actors of its first report that has a fact sheet."""
    sheet = next((batch.labels[n] for n in articles if "actors" in batch.labels[n]), {})
    facts = {key: _first_forms(sheet.get(key, ())) for key in ("places", "actors")}
    return facts | (
        {"end": str(batch.corpus.articles["published"][articles[-1]])} if articles else {}
    )


def _first_forms(labelled: Iterable[str]) -> list[str]:
    return [forms.partition("|")[0] for forms in labelled]


def _places(batch: Batch) -> list[str]:
    return sorted({name for one in batch.labels for name in _first_forms(one.get("places", ()))})


def _famous() -> Iterator[Story]:
    _, *lines = (LABELS / "other-events.tsv").read_text(encoding="utf-8").splitlines()
    return (dict(zip(("start", "name"), line.split("\t"), strict=True)) for line in lines)


def _is_of_another_time(story: Story, years: set[int]) -> bool:
    return "start" in story and not story.get("loose") and int(story["start"][:4]) not in years


def _recurs(story: Story) -> bool:
    """Whether its name could be that of another year's event, as a long or personal one is not."""
    is_short = len(story["name"].split()) <= 3 and " of " not in story["name"]
    return "start" in story and (is_short or bool(YEARS.search(story["name"])))


def _moved(story: Story, years: int) -> Story:
    def earlier(text: str) -> str:
        return YEARS.sub(lambda found: str(int(found[1]) - years), text)

    found = YEARS.search(story["name"])
    if not found or found[2] or found[1] != story["start"][:4]:
        years = 3 * abs(years) + 2  # only a name with its own year is given again soon
    dates = {
        key: str(int(story[key][:4]) - years) + story[key][4:]
        for key in ("start", "end")
        if key in story
    }
    return {**story, **dates, "name": earlier(story["name"]), "aliases": [], "moved": True}


def _elsewhere(story: Story, places: Sequence[str], draw: random.Random) -> Story | None:
    """The same on another day of that year, at another place."""
    found = re.fullmatch(r"(\d{4}) (?:[A-Z]\S+ )+([a-z][a-z ]+)", story["name"])
    if not found or not places:
        return None
    place, start = draw.choice(places), _day_in(int(found[1]), draw)
    return {"name": f"{found[1]} {place} {found[2]}", "start": start, "places": [place]}


def _made_up(place: str, before: int, draw: random.Random) -> Story:
    year = before - round(300 ** draw.random())
    name, start = draw.choice(_AT_A_PLACE).format(place, year=year), _day_in(year, draw)
    return {"name": name, "start": start, "end": start, "places": [place]}


def _day_in(year: int, draw: random.Random) -> str:
    return f"{year}-{draw.randint(1, 12):02}-{draw.randint(1, 28):02}"
