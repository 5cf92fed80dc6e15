import pytest

from kbuilder.errors import KBuilderError
from kbuilder.sources.labels import read_labels

EXPECTED = [("1", "quake", "haïti", ["earthquake", "natural disaster"]), ("2", None, "haïti", None)]


def read(tmp_path, name, text):
    (tmp_path / name).write_text(text, encoding="utf-8")
    return read_labels(tmp_path / name)["id", "event", "story", "types"].rows()


@pytest.mark.parametrize(
    ("name", "text"),
    [
        (
            "labels.jsonl",
            '{"id": 1, "event": "quake", "story": "Haïti", '
            '"types": ["Earthquake", "natural_disaster"]}\n'
            '{"id": 2, "event": null, "story": "Haïti", "types": []}\n{"id": 3}\n',
        ),
        (
            "sheet.csv",
            '\ufeffArticle ID;Event;Story;Type\r\n1;quake;Haïti;"earthquake; natural disaster"\r\n'
            "2;#N/A;Haïti;\r\n;;;\r\n",
        ),
        (
            "pandas.csv",
            "id,event,story,types\n1,quake,Haïti,\"['earthquake', 'natural disaster']\"\n"
            "2,,Haïti,[]\n",
        ),
        (
            "long.csv",
            "id,event,story,type\n1,quake,Haïti,earthquake\n1,Quake\xa0,,natural disaster\n"
            "2,NA,Haïti,\n",
        ),
    ],
)
def test_the_same_labels_however_they_were_saved(tmp_path, name, text):
    assert read(tmp_path, name, text) == EXPECTED


@pytest.mark.parametrize(
    ("name", "text", "message"),
    [
        ("a.csv", "id,event\n1,a\n1,b\n", "line 3 gives article 1 the event 'b'"),
        ("a.csv", "id,event\n1,a\n,b\n", "line 3 has no id"),
        ("a.csv", "id,cluster\n1,a\n", "has no labels"),
        ("a.jsonl", '{"id": 1, "event": "a"}\n{"id": 2,\n', "line 2: it is not valid JSON"),
        ("a.jsonl", '{"id": 1, "event": ["a", "b"]}\n', "line 1 has more than one event"),
    ],
)
def test_a_faulty_file_is_refused_with_its_cause(tmp_path, name, text, message):
    with pytest.raises(KBuilderError, match=message):
        read(tmp_path, name, text)
