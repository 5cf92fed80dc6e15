"""Results as one Markdown table."""

from typing import TypedDict

from benchmarks.quality.methods import METHODS
from kbuilder.evaluation.measures import Scores

_MEASURES = {
    "event": ("event.bcubed.f1", "event.pairwise.precision", "root.bcubed.precision"),
    "story": ("story.bcubed.f1", "story.pairwise.precision", "chain.f1"),
}
LEGEND = """\
Events: B-cubed F1, pairwise precision, and B-cubed precision of the topmost super-events.
Stories: B-cubed F1, pairwise precision, and chain F1 (– where a method finds no chain).
Starred methods use the labels. "skipped": the corpus has too many articles for the method."""


class CorpusResults(TypedDict):
    files: str  # a hash of the articles and labels
    articles: int
    level: str
    methods: dict[str, Scores]


def as_markdown(results: dict[str, CorpusResults]) -> str:
    names = sorted(results, key=lambda name: (results[name]["level"], results[name]["articles"]))
    rows = [
        ["Method", *(f"{name} ({results[name]['level']})" for name in names)],
        ["---"] * (len(names) + 1),
        ["Articles", *(f"{results[name]['articles']:,}" for name in names)],
        *(
            [method.title.replace("*", "\\*"), *(_cell(results[name], key) for name in names)]
            for key, method in METHODS.items()
        ),
    ]
    return "\n".join(f"| {' | '.join(row)} |" for row in rows) + "\n\n" + LEGEND


def _cell(corpus: CorpusResults, method: str) -> str:
    if method not in corpus["methods"]:
        return "skipped" if corpus["articles"] > METHODS[method].most_articles else "not run"
    scores = corpus["methods"][method]
    return " ".join(
        f"{scores[name]:.3f}".removeprefix("0") if name in scores else "–"
        for name in _MEASURES[corpus["level"]]
    )
