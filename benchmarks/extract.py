"""Times `entities load` on a made-up extract in the shape of Wikidata's truthy N-Triples.

    python -m benchmarks.extract --things 1000000

Each thing has nine or ten triples, one thing in twenty is an event, and one line in 100,000 is bad.
"""

import gzip
import random
import sys
from collections.abc import Iterator
from pathlib import Path
from tempfile import TemporaryDirectory
from typing import Annotated

import typer

from benchmarks.speed.measuring import measure

WD, WDT = "http://www.wikidata.org/entity/", "http://www.wikidata.org/prop/direct/"
LABEL = "http://www.w3.org/2000/01/rdf-schema#label"
ALIAS = "http://www.w3.org/2004/02/skos/core#altLabel"
_SYLLABLES = [start + vowel for start in "bdfghklmnprstvz" for vowel in ("a", "e", "i", "on", "ur")]
# A class, the property of its date, and how often it occurs
_CLASSES = (("Q5", "P569", 10), ("Q515", "P571", 5), ("Q43229", "P571", 4), ("Q7944", "P585", 1))


def lines(things: int) -> Iterator[str]:
    draw = random.Random(0)
    classes = [(item, dated) for item, dated, count in _CLASSES for _ in range(count)]

    def word() -> str:
        return "".join(draw.choices(_SYLLABLES, k=draw.randint(2, 4))).title()

    for number in range(things):
        item, dated = draw.choice(classes)
        day = f"{draw.randint(1900, 2024)}-{draw.randint(1, 12):02}-{draw.randint(1, 28):02}"
        name = f"{day[:4]} {word()} earthquake" if dated == "P585" else f"{word()} {word()}"
        said = [
            (LABEL, f'"{name}"@en'),
            (LABEL, f'"{name}"@de'),
            (ALIAS, f'"{word()} {name}"@en'),
            ("http://schema.org/description", f'"something of note in {word()}, {word()}"@en'),
            (f"{WDT}P31", f"<{WD}{item}>"),
            (WDT + dated, f'"{day}T00:00:00Z"^^<http://www.w3.org/2001/XMLSchema#dateTime>'),
            (f"{WDT}P17", f"<{WD}Q{10**8 + draw.randrange(200)}>"),
            (f"{WDT}P973", f"<http://archive.example/{number}{'%' * (number % 10_000 == 1)}>"),
            ("http://wikiba.se/ontology#sitelinks", f'"{draw.randint(0, 99)}"'),
        ]
        if item == "Q515":
            point = f"Point({draw.uniform(-180, 180):.4f} {draw.uniform(-90, 90):.4f})"
            said.append((f"{WDT}P625", f'"{point}"'))
        for predicate, value in said:
            yield f"<{WD}Q{10**8 + number}> <{predicate}> {value} .\n"


def main(
    things: int = 1_000_000,
    keep: Annotated[Path | None, typer.Option(help="A folder for the extract and store.")] = None,
    articles: Annotated[
        Path | None, typer.Option(help="Also build these, with and without the extract.")
    ] = None,
) -> None:
    kbuilder = (sys.executable, "-m", "kbuilder")
    with TemporaryDirectory() as scratch:
        folder = keep or Path(scratch)
        folder.mkdir(exist_ok=True)
        extract, store = folder / f"extract-{things}.nt.gz", ("--store", folder / "kb")
        if not extract.exists():
            with gzip.open(extract, "wt", compresslevel=1, encoding="utf-8") as file:
                file.writelines(lines(things))
        measure([*kbuilder, "entities", "load", extract, *store]).print(f"{things:,} things")
        if articles:
            measure([*kbuilder, "build", articles, *store]).print("A build with them")
            bare = ("--store", Path(scratch, "bare"))
            measure([*kbuilder, "build", articles, *bare]).print("A build without")


if __name__ == "__main__":
    typer.run(main)
