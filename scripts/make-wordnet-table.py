#!/usr/bin/env python3
"""Write ontology/wordnet.tsv and its notice from the files of WordNet 3.0.

    scripts/make-wordnet-table.py [FOLDER]

FOLDER holds data.noun, index.sense and the rest. The default is where Debian's wordnet-base and
wordnet-sense-index put them.
"""

import io
import itertools
import sys
import warnings
from pathlib import Path
from typing import IO

import nltk
from nltk.corpus.reader.wordnet import Synset, WordNetCorpusReader

ONTOLOGY = Path(__file__).resolve().parent.parent / "ontology"
ROOT = 29378

# What news treats as events and WordNet files elsewhere. Each becomes a child of the root.
BRANCHES = {
    11408559: "natural_phenomenon",
    8307589: "meeting",
    5800998: "poll",
    6633363: "apology",
    6710546: "criticism",
    6726158: "announcement",
    6748969: "prediction",
    7144834: "press_conference",
    7234230: "accusation",
    7235790: "impeachment",
    8253640: "banquet",
    8358332: "rally",
    13449450: "climate_change",
    13498828: "inflation",
    13970912: "armistice",
    14013368: "recession",
    14537054: "drought",
}


class Reader(WordNetCorpusReader):
    """Reads a plain WordNet folder, without the extras of NLTK's own download."""

    def open(self, file: str) -> IO[str]:
        if file == "lexnames":  # Debian leaves it out, and the table does not use the names
            return io.StringIO("".join(f"{number} unused 0\n" for number in range(45)))
        return super().open(file)

    def map_wn(self, version: str = "wordnet") -> None:
        """No other version is involved."""


def identifier(synset: Synset) -> str:
    return f"{synset.offset():08d}-n"


def row(wordnet: Reader, synset: Synset, kept: set[Synset]) -> str:
    names = synset.lemma_names()
    ranks = [
        [sense for sense in wordnet.synsets(name, "n") if is_named(sense, name)].index(synset) + 1
        for name in names
    ]
    parents = {identifier(parent) for parent in synset.hypernyms() if parent in kept}
    if synset.offset() in BRANCHES:
        parents.add(f"{ROOT:08d}-n")
    verbs = {
        form.name()
        for lemma in synset.lemmas()
        for form in lemma.derivationally_related_forms()
        if form.synset().pos() == "v"
    }
    cells = ([identifier(synset)], names, map(str, ranks), sorted(parents), sorted(verbs))
    return "\t".join("|".join(cell).replace("_", " ") for cell in cells)


def is_named(synset: Synset, name: str) -> bool:
    """NLTK also finds the senses of other forms: those of `race` for `races`."""
    return name.lower() in map(str.lower, synset.lemma_names())


def main(folder: Path) -> None:
    nltk.data.path.append(str(folder))
    with warnings.catch_warnings(action="ignore"):
        wordnet = Reader(str(folder), None)
    if wordnet.get_version() != "3.0":
        sys.exit(f"{folder} holds WordNet {wordnet.get_version()}; the ids must be those of 3.0.")
    kept = set()
    for offset, name in {ROOT: "event", **BRANCHES}.items():
        top = wordnet.synset_from_pos_and_offset("n", offset)
        if top.lemma_names()[0] != name:
            sys.exit(f"Synset {offset} is not {name}: these are not the files of WordNet 3.0.")
        kept |= {top, *top.closure(Synset.hyponyms)}
    rows = sorted(row(wordnet, synset, kept) for synset in kept)
    table = "\n".join(["id\tlemmas\tranks\tparents\tverbs", *rows, ""])
    (ONTOLOGY / "wordnet.tsv").write_text(table, encoding="utf-8")

    with (folder / "data.noun").open(encoding="utf-8") as lines:
        header = itertools.takewhile(lambda line: line.startswith("  "), lines)
        notice = "\n".join(line.strip().partition(" ")[2] for line in header)
    (ONTOLOGY / "wordnet-notice.txt").write_text(
        "wordnet.tsv and kbuilder/data/dictionary.tsv are derived from WordNet 3.0, which carries"
        f" this notice.\n\n{notice}\n",
        encoding="utf-8",
    )


if __name__ == "__main__":
    main(Path(sys.argv[1] if len(sys.argv) > 1 else "/usr/share/wordnet"))
