"""Text that an export has spoiled reads as the clean text, or is refused."""

import textwrap

import pytest
from sources.news import SENTENCES, read, saved

from kbuilder.errors import KBuilderError

CLEAN = "José Peñalver’s ferry left São Paulo for New Zealand & sank, à la “Titanic”."


def stored(text, field="text"):
    return getattr(read([{field: text, "date": "2010-01-13"}]).drafts[0], field)


@pytest.mark.parametrize("field", ["title", "text"])
@pytest.mark.parametrize(
    "spoiled",
    [
        CLEAN,
        CLEAN.encode().decode("latin-1"),
        CLEAN.encode().decode("mac-roman"),
        CLEAN.encode().decode("latin-1").encode().decode("latin-1"),
        CLEAN.replace("é", "&Atilde;&copy;"),
        CLEAN.replace("Zea", "<b>Zea</b>").replace("&", "&amp;"),
        f'<p class="lead">{CLEAN}</p>'.replace("New Zealand", '<a href="/nz">New Zealand</a>'),
        f"&lt;p&gt;{CLEAN}&lt;/p&gt;",
        f'<div><img src="/1.jpg"><p class="wp-caption-text">A quay.</p></div><p>{CLEAN}</p>',
    ],
    ids=range(9),
)
def test_it_reads_as_the_clean_text(spoiled, field):
    assert stored(spoiled, field) == CLEAN


def test_a_stray_bracket_hides_no_words():
    assert stored("<p>Acme <ACME.N> fell <Ann Lee said</p><p>a <b and c</p>") == (
        "Acme <ACME.N> fell <Ann Lee said\n\na <b and c"
    )
    assert stored("Costs < 5 &amp; rising") == "Costs < 5 & rising"


@pytest.mark.parametrize("width", [30, 60, 78, 120])
def test_wrapped_lines_are_joined(width):
    paragraphs = [" ".join(SENTENCES[:3]), SENTENCES[3], f"{SENTENCES[4]} Port-au-Prince waits."]
    wrapped = "\n\n".join(textwrap.fill(paragraph, width) for paragraph in paragraphs)
    assert stored(wrapped) == "\n\n".join(paragraphs)


@pytest.mark.parametrize(
    "text",
    [
        "\n".join(SENTENCES),
        "Slide buries road\nBy Ada Berg\nThe road near Tarvik is shut.",
        "Tarvik Rovers 2, Osby Town 1 in the cup\nOsby United 0, Belmara City 3 at home\nMore soon",
        "The county has named what it will send to the villages:\n* food for a week\n* fuel",
    ],
    ids=range(4),
)
def test_lines_that_were_meant_stay(text):
    assert stored(text) == text


@pytest.mark.parametrize(
    ("title", "encoding"),
    [
        ("Паром затонул", "cp1251"),
        ("Πλοίο βυθίστηκε", "cp1253"),
        ("フェリーが沈没", "shift_jis"),
        ("Wałęsa visits Łódź", "cp1250"),
        ("Město zavřelo přístav", "cp1250"),
        ("Müller’s ferry sinks", "mac-roman"),
    ],
)
def test_another_encoding_is_refused_until_it_is_named(title, encoding):
    path = saved(f"title,date\n{title},2010-01-13\n".encode(encoding))
    with pytest.raises(KBuilderError, match="--encoding"):
        read(path)
    assert read(path, encoding=encoding).articles[0][0] == title


def test_stray_quotation_marks_swallow_no_rows():
    rows = [("2010-01-13", "A", '"We sink, he said.'), ("2010-01-14", "B", "Plain.")]
    rows.append(("2010-01-15", "C", 'The worst"'))
    lines = [("date", "title", "text"), *rows]
    found = read(saved("\n".join(map("\t".join, lines))))
    assert found.articles == [(title, text, day) for day, title, text in rows]
    found = read(saved("\n".join(map(";".join, lines))))
    assert ([title for title, *_ in found.articles], len(found.rejected)) == (["B", "C"], 1)


def test_a_quoted_cell_may_hold_lines_that_begin_with_dates():
    text = "So far:\n\n2010-01-12, noon, a quake.\n\nMore soon."
    assert read(saved(f'date,title,text\n2010-01-13,A,"{text}"\n')).articles[0][1] == text
