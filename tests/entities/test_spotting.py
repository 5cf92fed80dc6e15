import pytest
from hypothesis import given
from hypothesis import strategies as st

from kbuilder.entities.spotting import DATELINE, decode_names, spot_names
from kbuilder.text.folding import name_key


def spotted(text, title="", source=""):
    return [
        spot.name
        for spot in decode_names(spot_names(title, text, source))
        if spot.flags != DATELINE
    ]


@pytest.mark.parametrize(
    ("phrase", "names"),
    [
        ("Barack Obama's plan", ["Barack Obama"]),
        ("French President Jacques Chirac", ["French", "Jacques Chirac"]),
        ("Secretary of State John Kerry on Monday", ["John Kerry"]),
        ("the Secretary of Health and Human Services Ann Orr", ["Ann Orr"]),
        ("Israeli PM Ariel Sharon", ["Israeli", "Ariel Sharon"]),
        ("Sen. Ann Orr, D-Ohio", ["Ann Orr"]),
        ("Erik Lund of the Bank of England", ["Erik Lund", "Bank of England"]),
        ("the Food and Drug Administration", ["Food and Drug Administration"]),
        ("Spain and Trinidad and Tobago", ["Spain", "Trinidad and Tobago"]),
        ("Britain and France", ["Britain", "France"]),
        ("General Motors and Stephen King", ["General Motors", "Stephen King"]),
        ("Pope Benedict XVI", ["Pope Benedict XVI"]),
        ("Osama bin Laden of al-Qaeda", ["Osama bin Laden", "al-Qaeda"]),
        ("Ban Ki-moon in Port-au-Prince", ["Ban Ki-moon", "Port-au-Prince"]),
        ("the US-based eBay for US$5", ["US", "eBay"]),
        ("an anti-Mubarak march by the Israel-Lebanon line", ["Mubarak", "Israel", "Lebanon"]),
        ("Élodie Müller in St. Louis", ["Élodie Müller", "St. Louis"]),
        ("George W. Bush in March", ["George W. Bush"]),
        ("the People's Liberation Army", ["People's Liberation Army"]),
        ("Astronaut Steve Bowen", ["Steve Bowen"]),
        ("the Swiss Andreas Notter", ["Swiss", "Andreas Notter"]),
        ("the President of Iran Mahmoud Ahmadinejad", ["Iran", "Mahmoud Ahmadinejad"]),
        ("Chad Michael Orr QC", ["Chad Michael Orr"]),
        ("Leung Chun-ying and Ali al-Ahmed", ["Leung Chun-ying", "Ali al-Ahmed"]),
        ("Zia ul-Haq and Ana de los Santos", ["Zia ul-Haq", "Ana de los Santos"]),
        ("St Paul's Cathedral", ["St Paul's Cathedral"]),
        ("the Freedom of Information Act", ["Freedom of Information Act"]),
        ("the Writers Guild of America", ["Writers Guild of America"]),
        ("the Greek parliament", ["Greek", "Greek parliament"]),
        ("NATO, UNHCR, OPEC, FIFA", ["NATO", "UNHCR", "OPEC", "FIFA"]),
    ],
)
def test_names_are_cut_out_of_their_titles_and_neighbours(phrase, names):
    assert spotted(f"we saw {phrase} there") == names


@pytest.mark.parametrize(
    "margin",
    [
        "ROME — {}",
        "ROME (Reuters) - {}",
        "ESTILL SPRINGS, Tenn. (WKRN) – {}",
        "Washington (CNN){}",
        "By Jo Marsh\n\n{}",
        "By Jo Marsh and Al Finch\nROME, Oct 6 (AP) {}",
        "{}\n(Reporting by Jo Marsh; Editing by Al Finch)",
        "{}\nJo Marsh contributed to this report.",
    ],
)
def test_datelines_and_bylines_name_nothing(margin):
    assert spotted(margin.format("The mayor met Ann Orr.")) == ["Ann Orr"]


def test_outlets_count_only_where_they_are_the_news():
    text = "he told Reuters and the Daily Bugle about Ann Orr."
    assert spotted(text, "a fire - Daily Bugle", "dailybugle.com") == ["Ann Orr"]
    assert spotted("it was sold.", "a bank buys Reuters") == ["Reuters"]


def test_spellings_share_a_key():
    assert name_key("U.S.") == name_key("US")
    assert name_key("René Préval") == name_key("RENE PREVAL") == name_key("Rene\u0301 Pre\u0301val")


WORDS = "Ann Orr Mr. of the and U.S. President al-Din Bank ß İ anti- & - | (AP) 's \t \n"
pieces = st.sampled_from(WORDS.split(" "))
texts = st.lists(pieces | st.text(max_size=3), max_size=25).map(" ".join)


@given(texts, texts)
def test_positions_point_at_the_names(title, text):
    whole = f"{title}\n{text}"
    for spot in decode_names(spot_names(title, text, "")):
        assert spot.positions == sorted(set(spot.positions))
        if spot.key:
            assert spot.key in (name_key(whole[at : at + len(spot.name)]) for at in spot.positions)


@pytest.mark.parametrize(
    ("title", "text", "expected"),
    [
        ("", "Coaches said on Friday that KFOR had left, and she told WXYZ so.", ["KFOR"]),
        ("", "They wrote to the World Anti-Doping Agency.", ["World Anti-Doping Agency"]),
        ("", "The crowd sang anti-Orr songs.", ["Orr"]),
        ("Peace deal for the province is close - Ann Orr", "", ["Ann Orr"]),
        ("The mayor of Austin resigns « CBS Chicago", "", ["Austin"]),
    ],
)
def test_names_are_told_from_outlets_and_prefixes(title, text, expected):
    found = [spot.name for spot in decode_names(spot_names(title, text, ""))]
    assert [name for name in found if name not in ("Coaches", "Peace")] == expected
