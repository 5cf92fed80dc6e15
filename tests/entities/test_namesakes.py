"""Choosing among the entries of a list, and the ids and edits of entities that split."""

from pathlib import Path

import polars as pl
import pytest
from entities.newsdesk import entities, rows

from kbuilder import KnowledgeBase
from kbuilder.entities import census
from kbuilder.entities.ids import Succession
from kbuilder.entities.listed import name_keys
from kbuilder.pipeline.build import link_inputs
from kbuilder.store.schema import ENTITY, MENTIONS
from kbuilder.text.folding import name_key

LIST = """iri,name,variants,kind,description,sitelinks,start,end,latitude,longitude
urn:x:reform-ke,Reform Party,,organisation,political party in Kenya,10,,,,
urn:x:reform-no,Reform Party,,organisation,political party in Norway,12,,,,
urn:x:quill-old,Peter Quill,,person,,20,1701-01-01,1760-01-01,,
urn:x:quill-now,Peter Quill,,person,,20,1960-01-01,,,
urn:x:berg-known,Anna Berg,,person,,150,,,,
urn:x:berg-obscure,Anna Berg,,person,,1,,,,
urn:x:perth-au,Perth,,place,city in Australia,100,,,,
urn:x:perth-gb,Perth,,place,,40,,,56.4,-3.43
urn:x:athens,Athens,,place,capital of Greece,200,,,,
urn:x:belgium,Belgium,be|BE|in|calm,place,,300,,,,
urn:x:turkey,turkey,,other,bird,50,,,,
urn:x:covid,COVID-19,coronavirus,other,,100,,,,
urn:x:who,WHO,,organisation,,100,,,,
urn:x:pm-no,Prime Minister of Norway,Prime Minister,,,30,,,,
urn:x:pm-es,Prime Minister of Spain,Prime Minister,,,30,,,,
"""
CASES = [
    ("The Reform Party won two seats in Oslo, Norwegian officials said.", {"reform-no"}),
    ("The Reform Party won two seats in Nairobi and Mombasa.", {"reform-ke"}),
    ("The Reform Party won two seats in Lima, Peruvian officials said.", set()),
    ("The Kenyan Reform Party won two seats.", {"reform-ke"}),
    ("A court fined the farmer Peter Quill on Monday.", {"quill-now"}),
    ("The singer Anna Berg won a prize on Monday.", {"berg-known"}),
    ("A bridge shut in Perth, Scotland, on Monday.", {"perth-gb"}),
    ("A bridge shut in Perth, and another in Sydney.", {"perth-au"}),
    ("A bridge shut in Athens, Ohio, on Monday.", set()),
    ("Be calm, for it will be over in a day, said the band The Who.", set()),
    ("Belgian farmers sold more turkey than ever.", {"belgium", "turkey"}),
    ("Few fear the coronavirus now.", {"covid"}),
    ("Floods hit Turkey and its capital, Ankara.", set()),
    ("In Norway, Spanish Prime Minister Luis Vega spoke in Oslo.", {"pm-es"}),
]


def listed_in(kb):
    joined = kb.store.read(MENTIONS).join(kb.store.read(ENTITY), left_on="entity", right_on="id")
    found = {}
    for article, iris in joined.filter("listed")["article", "same_as"].rows():
        found.setdefault(article, set()).add(iris[0].removeprefix("urn:x:"))
    return found


def articles():
    return [row | {"source": row["id"]} for row in rows([("", text) for text, _ in CASES])]


@pytest.fixture(scope="module")
def listed(tmp_path_factory):
    folder = tmp_path_factory.mktemp("namesakes")
    (folder / "list.csv").write_text(LIST, encoding="utf-8")
    with KnowledgeBase(folder / "kb") as kb:
        kb.load_entities(folder / "list.csv")
        kb.ingest(articles())
        yield kb


@pytest.mark.parametrize(("number", "case"), list(enumerate(CASES, 1)))
def test_each_article_has_its_own_namesake_or_none(listed, number, case):
    assert listed_in(listed).get(f"a{number}", set()) == case[1]


def test_a_listed_place_is_located_by_its_description_or_its_coordinates(listed):
    perths = listed.store.read(ENTITY, where={"name": ["Perth"]}).sort("country")
    assert perths["country"].to_list() == ["Australia", "United Kingdom"]
    assert perths["description"].to_list() == [
        "city in Australia",
        "town in Scotland, United Kingdom",
    ]
    assert perths["same_as"][1].to_list() == ["urn:x:perth-gb", "https://sws.geonames.org/2640358/"]


def test_order_and_batches_change_no_choice(listed, monkeypatch):
    monkeypatch.setattr(link_inputs, "_ARTICLES_AT_ONCE", 4)
    monkeypatch.setattr(link_inputs, "_BATCH_ARTICLES", 4)
    monkeypatch.setattr(census, "_ARTICLES_A_PART", 4)
    Path("list.csv").write_text(LIST, encoding="utf-8")
    with KnowledgeBase("kb") as kb:
        kb.ingest(articles()[::-1])
        kb.load_entities("list.csv")
        assert listed_in(kb) == listed_in(listed)


@pytest.mark.parametrize("text", ["It rained.", "It rained in Oslo, said Ann Orr."])
@pytest.mark.parametrize("content", ["name\nZyx Qwv\n", "name\nthe\n"])
def test_a_list_may_match_nothing(text, content):
    Path("list.csv").write_text(content, encoding="utf-8")
    with KnowledgeBase("kb") as kb:
        kb.ingest(rows([("", text)]))
        assert kb.load_entities("list.csv").mentioned == 0


def test_an_edit_follows_its_entity_into_a_list(kb):
    kb.block_entities("Acme Freight")
    Path("list.csv").write_text("name,iri\nAcme Freight,urn:x:acme\n", encoding="utf-8")
    kb.load_entities("list.csv")
    kb.ingest(rows([("A sale", "The board of Acme Freight met.")], 5))
    assert "Acme Freight" not in entities(kb)


@pytest.mark.parametrize(
    ("now", "heir"),
    [("AABC", "A"), ("AAAx", "A"), ("xxxA", "x"), ("xxAB", "x")],
)
def test_an_old_id_goes_to_the_namesake_with_most_of_its_mentions(now, heir):
    old = pl.DataFrame({"article": list("1234"), "entity": "old", "positions": [[7]] * 4})
    new = old.select("article", "positions", identity=pl.Series(list(now)))
    stored = pl.DataFrame({"identity": ["x"], "id": ["old"]})
    succession = Succession(stored)
    for half in (slice(2), slice(2, 4)):
        succession.add(old[half], new[half])
    ids = dict(succession.ids(new["identity"].unique(), stored.clear())[0].rows())
    assert ids[heir] == "old"
    assert len(set(ids.values())) == len(set(now))


def test_keys_of_a_column_are_those_of_single_names():
    names = [
        "The São Paulo",
        "U.S.",
        "al-Qa'ida",
        "AT&T",
        "C++",
        "Saint Mary’s Centre",
        "Łódź",
        "The",
    ]
    keys = pl.select(name_keys(pl.lit(pl.Series(names)))).to_series()
    assert keys.to_list() == list(map(name_key, names))
