import polars as pl
import pytest
from events.told import report, told

from kbuilder.events.mention_features import MentionReader
from kbuilder.events.openings import OPENING, keep_openings
from kbuilder.events.roles import with_sentences


def openings_of(*texts):
    return keep_openings([pl.DataFrame({"article": range(len(texts)), "text": texts})])


def test_openings_are_in_the_order_of_articles_and_know_the_whole_length():
    batches = [{"article": [1], "text": ["long " * 1000]}, {"article": [0], "text": ["short"]}]
    openings = keep_openings(map(pl.DataFrame, batches))
    assert openings["length"].to_list() == [5, 5000]
    assert openings["text"][0] == "short"
    assert OPENING < len(openings["text"][1]) < 5000


def test_each_participant_cites_its_own_sentence():
    texts = "Orr meets Park\nGov. Orr flew to Lima. Park came from Quito.", "Rain in Lima\n"
    cited = [(0, "Park"), (0, "Orr flew"), (0, "Lima"), (0, "Quito"), (1, "Lima")]
    rows = [(article, texts[article].index(name)) for article, name in cited]
    participants = pl.DataFrame([*rows, (None, None)], ["article", "position"], orient="row")
    assert with_sentences(participants, openings_of(*texts))["sentence"].to_list() == [
        "Orr meets Park",
        "Gov. Orr flew to Lima.",
        "Gov. Orr flew to Lima.",
        "Park came from Quito.",
        "Rain in Lima",
        None,
    ]


@pytest.mark.parametrize(
    ("text", "expected"),
    [
        ("A quake struck near Tarvik on Monday.", {"after struck near", "before on monday"}),
        ("On May 12, Tarvik's port shut.", {"after 0 ,", "before ' s"}),
        ("Tarvik", {"after ferries \n", "before  "}),
    ],
)
def test_the_two_words_on_each_side_of_a_name_are_read(text, expected):
    reports = [report("a", "2021-05-13", text, title="Ferries")]
    corpus, _, _ = told(reports, kinds={"Tarvik": "place"})
    mentions = MentionReader(corpus, openings_of(f"Ferries\n{text}")).read(range(1))
    assert expected <= set(mentions.uses["word"])
