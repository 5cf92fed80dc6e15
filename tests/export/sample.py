"""A small knowledge base, written straight into a store. Its texts are model-written."""

import json
from datetime import date

from kbuilder.store.changes import Changes
from kbuilder.store.schema import (
    ARTICLE,
    BUILD,
    CLUSTER,
    DYNAMIC_RELATION,
    ENTITY,
    EVENT,
    EVENT_TYPE,
    FORMER_EVENT,
    HAPPENED_BEFORE,
    HAS_TYPE,
    MEMBER_OF,
    MENTIONS,
    PARTICIPATED_IN,
    REPORTS,
    SUB_EVENT_OF,
    SUBCLASS_OF,
    SUPPORTS,
)

AWKWARD = '"Q" \'q\' \\n \\ <b>&amp; 100% %2F \x00\x01\x1b[1m\t\r\n\x85\u2028 é 😀 ]]> "^^<x>'
ODD_ID = "a/b c#d?<e>%😀"
ROOT, HAPPENING, VOTE, ELECTION = "00029378-n", "07283608-n", "00182213-n", "00181781-n"
PHENOMENON, EARTHQUAKE = "11417672-n", "07428954-n"
NORTH_AMERICA = "https://sws.geonames.org/6255149/"
YAGO = "http://yago-knowledge.org/resource/"


def event(id, name, start, end=None, **other):
    first, last = date.fromisoformat(start), date.fromisoformat(end or start)
    usual = {
        "date_basis": "text",
        "date_precision": "day",
        "planned": False,
        "first_report": first,
        "last_report": last,
        "reports": 2,
        "sources": 2,
        "confidence": 0.9,
        "bits": 5.0,
        "popularity": 1.0,
        "keywords": [],
        "hidden": False,
        "build": "1",
    }
    row = {"id": id, "name": name, "start_date": first, "end_date": last} | usual | other
    return {"date_asserted": row["date_basis"] == "text" and not row["planned"]} | row


def article(id, published, title=None, **other):
    usual = {"source": "Courier", "url": "", "language": "en", "extra": "{}", "digest": id}
    day = date.fromisoformat(published)
    told = {"title": title or f"Report {id}", "text": f"Body of {id}."}
    return {"id": id, "published": day} | told | usual | other


def rows(table, *values):
    """Tuples in the order of the table's first columns."""
    return [dict(zip(table.columns, row, strict=False)) for row in values]


def write(store, tables):
    changes = Changes()
    for table, records in tables.items():
        changes.put(table, table.frame(records))
    with store.writing():
        store.commit(changes)


BUILDS = rows(BUILD, ("1", 1, "2011-01-01T00:00:00+00:00", True, 12, "0.1.0", "{}", ["tagger"]))

# story ⊃ quake → rumour (doubtful) → secret (hidden) → relief;  relief ⊃ airlift, appeal
SAMPLE = {
    BUILD: BUILDS,
    EVENT: [
        event(
            "story",
            "2010 Haiti earthquake",
            "2010-01-12",
            "2010-01-25",
            reports=8,
            sources=5,
            bits=40.0,
            **dict.fromkeys(("review", "name_review"), "accepted"),
        ),
        event(
            "quake",
            "Quake hits Haiti",
            "2010-01-12",
            reports=4,
            sources=3,
            keywords=["rubble"],
            date_sentence="It struck on Tuesday.",
            date_article="q1",
            date_probability=0.95,
            **dict.fromkeys(("date_review", "parent_review"), "accepted"),
        ),
        event(
            "rumour",
            "Rumour of a tsunami",
            "2010-01-14",
            confidence=0.2,
            reports=1,
            sources=1,
            bits=0.0,
        ),
        event(
            "secret", "Withheld matter", "2010-01-16", hidden=True, reports=1, sources=1, bits=99.0
        ),
        event("relief", "Relief effort", "2010-01-18", "2010-01-25"),
        event(
            "airlift",
            "Airlift begins",
            "2010-01-18",
            date_basis="publication",
            reports=1,
            sources=1,
        ),
        event("appeal", "Appeal for aid", "2010-01-25", reports=1, sources=1),
        event(
            "vote",
            "Haiti to vote",
            "2010-11-28",
            planned=True,
            first_report=date(2010, 6, 30),
            last_report=date(2010, 6, 30),
        ),
        event("poll", "Chile elects", "2009-12-01", "2009-12-31", date_precision="month"),
        event("odd", AWKWARD, "2011-03-01", keywords=[AWKWARD]),
        event("sum", "=1+1", "2011-01-01", "2011-12-31", date_precision="year"),
    ],
    ARTICLE: [
        # Sydney's morning of the 13th comes before New York's evening of the 12th.
        article("q1", "2010-01-12", published_at="2010-01-12T18:00:00-05:00", source="Herald"),
        article("q2", "2010-01-13", published_at="2010-01-13T09:30:00+11:00", source="Age"),
        article(
            "q3", "2010-01-12", url="https://example.org/a b|c", extra='{"desk": "world", "id": 7}'
        ),
        article("q4", "2010-01-14", published_at="2010-01-14T08:00:00"),
        article("r1", "2010-01-14"),
        article("s1", "2010-01-16", "Withheld matter"),
        article("l1", "2010-01-18"),
        article("p1", "2010-01-25"),
        article("v1", "2010-06-30"),
        article("c1", "2010-01-05", "Chile elige", language="es"),
        article(ODD_ID, "2011-03-01", AWKWARD, source=AWKWARD, text=AWKWARD),
        article("f1", "2011-05-01", "=1+1", extra=json.dumps({"=cmd": "@SUM(A1)", "change": "-5"})),
    ],
    REPORTS: rows(
        REPORTS,
        *(("q1", "quake", 1.0), ("q2", "quake", 0.8), ("q3", "quake", 0.7, "q1")),
        *(("q4", "quake", 0.5), ("r1", "rumour", 1.0), ("s1", "secret", 1.0)),
        *(("l1", "airlift", 1.0), ("p1", "appeal", 1.0, "s1"), ("v1", "vote", 1.0)),
        *(("c1", "poll", 1.0), (ODD_ID, "odd", 1.0), ("f1", "sum", 1.0)),
    ),
    SUB_EVENT_OF: rows(
        SUB_EVENT_OF,
        *((part, "story") for part in ("quake", "rumour", "secret", "relief")),
        *((part, "relief") for part in ("airlift", "appeal")),
    ),
    HAPPENED_BEFORE: rows(
        HAPPENED_BEFORE,
        *(("quake", "rumour"), ("rumour", "secret"), ("secret", "airlift"), ("airlift", "appeal")),
    ),
    FORMER_EVENT: rows(
        FORMER_EVENT,
        ("old-quake", "quake", ["quake", "secret"]),
        ("old-secret", "secret", []),
        ("gone", None, []),
    ),
    ENTITY: rows(
        ENTITY,
        (
            *("haiti", "Haiti", "place", ["Haïti"], [f"{YAGO}Haiti", f"{YAGO}Haiti_(Rep.),_W.I."]),
            *(None, None, "country", 19.0, -72.25, "Haiti", ["North America"], [NORTH_AMERICA]),
        ),
        ("chile", "Chile", "place", [], []),
        ("preval", "René Préval", "person", ["Préval"], [f"{YAGO}René_Préval"]),
        ("un", "United Nations", "organisation", ["UN"], [f"{YAGO}United Nations", "Q1065"]),
        ("richter", "Richter", "other", [], []),
        ("informer", "Informer", "person", [], []),
        ("🙂 <x>", AWKWARD, "person", [f"{AWKWARD}2"], []),
        ("\uffed", "Sorts differently in UTF-16", "person", [], []),
    ),
    MENTIONS: rows(MENTIONS, ("q1", "haiti", 2, [0, 9]), ("q1", "chile", 1, [20])),
    PARTICIPATED_IN: rows(
        PARTICIPATED_IN,
        ("haiti", "quake", 0.9, "place", True, 0.97, "q1", "Quake hits Haiti"),
        *(
            ("haiti", one, 0.9, "place", True)
            for one in ("story", "rumour", "secret", "airlift", "vote")
        ),
        *(("preval", "quake", 0.6, "actor", True), ("preval", "vote", 0.95, "actor", True)),
        *(("richter", "quake", 0.2, "subject", True), ("chile", "quake", 0.1, "place", False, 0.2)),
        *(
            ("un", one, share, "actor", True)
            for one, share in (("airlift", 0.7), ("appeal", 1.0), ("secret", 0.5))
        ),
        *(("informer", "secret", 1.0, "actor", True), ("chile", "poll", 1.0, "actor", True)),
        *(("🙂 <x>", "odd", 1.0, "actor", True), ("\uffed", "odd", 1.0, "actor", True)),
    ),
    EVENT_TYPE: rows(
        EVENT_TYPE,
        (ROOT, "event", ["event"]),
        (HAPPENING, "occurrence", ["happening", "occurrence"]),
        (VOTE, "vote", ["vote"]),
        (ELECTION, "election", ["election"]),
        (PHENOMENON, "geological phenomenon", ["geological phenomenon"]),
        (EARTHQUAKE, "earthquake", ["earthquake", "quake", "temblor"]),
    ),
    SUBCLASS_OF: rows(
        SUBCLASS_OF, (HAPPENING, ROOT), (VOTE, ROOT), (ELECTION, VOTE), (EARTHQUAKE, PHENOMENON)
    ),
    HAS_TYPE: rows(
        HAS_TYPE,
        *((one, EARTHQUAKE, 0.9, True) for one in ("story", "quake", "rumour", "secret")),
        *(("quake", HAPPENING, 0.1, False), ("airlift", EARTHQUAKE, 0.3, False)),
        ("airlift", HAPPENING, 0.6, True),
        *((one, ELECTION, 0.8, True) for one in ("vote", "poll")),
        *((one, ROOT, 1e-05, False) for one in ("relief", "appeal", "odd", "sum")),
    ),
    DYNAMIC_RELATION: rows(
        DYNAMIC_RELATION,
        ("haiti", "un", date(2010, 1, 14), date(2010, 1, 27), 0.75, ["l1", "p1", "s1"]),
        ("haiti", "un", date(2010, 10, 21), date(2010, 10, 27), 0.4, []),
        ("haiti", "preval", date(2010, 6, 24), date(2010, 6, 30), 0.5, ["v1"]),
    ),
    CLUSTER: rows(CLUSTER, ("k1", date(2010, 1, 14), date(2010, 1, 27), 0.75, 3.0, ["aid"])),
    MEMBER_OF: rows(MEMBER_OF, ("haiti", "k1", 0.75), ("un", "k1", 0.75)),
    SUPPORTS: rows(SUPPORTS, ("k1", "airlift"), ("k1", "secret")),
}


def ladder(steps):
    """A chain whose two strands rejoin at every step, so that it has 2 ** steps paths."""
    first = date(2010, 1, 1).toordinal()
    days = {
        f"{side}{step}": date.fromordinal(first + step).isoformat()
        for step in range(steps)
        for side in "ab"
    }
    links = [(f"{a}{n}", f"{b}{n + 1}") for n in range(steps - 1) for a in "ab" for b in "ab"]
    return {
        BUILD: BUILDS,
        EVENT: [event(id, id, day) for id, day in days.items()],
        ARTICLE: [article(id, day) for id, day in days.items()],
        REPORTS: rows(REPORTS, *((id, id, 1.0) for id in days)),
        HAPPENED_BEFORE: rows(HAPPENED_BEFORE, *links),
    }
