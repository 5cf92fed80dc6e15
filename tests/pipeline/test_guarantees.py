"""Seeded random walks through all that users do, checking the guarantees after every step."""

import json
import random
from pathlib import Path

import pytest
from pipeline.readers import everything, exported, rows_of

from kbuilder import KBuilderError, KnowledgeBase
from kbuilder.pipeline.event_graph import EventGraph
from kbuilder.pipeline.export import ALL_EVENTS, ExportOptions
from kbuilder.store.schema import ARTICLE, ENTITY, EVENT, MENTIONS, REPORTS

STEPS = 24
OWN_FIELDS = ("name", "start", "end", "confidence", "types", "participants", "articles")


def marked(row, number):
    """With a name in the headline and in the text that no other article has."""
    mark = "Zq" + "".join("bcdfghjklm"[int(digit)] for digit in f"{number:03}") + "ova"
    text = f"{row['text']} The minister thanked Olga {mark} for her help, and Ms {mark} left."
    return mark, row | {"title": f"{row['title']}, says {mark}", "text": text}


class Walk:
    def __init__(self, kb, rows, seed):
        self.kb, self.random = kb, random.Random(seed)
        self.waiting = [marked(row, number) for number, row in enumerate(rows)]
        self.random.shuffle(self.waiting)
        self.stored, self.retracted = {}, {}  # rows by mark
        self.seen = set()  # ids of events
        self.hidden = set()  # ids of articles
        self.hidings = {}  # by number of a hiding in force: the articles that were public after it
        self.names = {}  # by given name: whether it was given to a story
        self.ingest(30)
        self.build()

    def step(self):
        steps = [self.ingest, self.build, self.edit, self.undo, self.retract, self.copy]
        self.random.choices(steps, [3, 4, 8, 2, 2, 1])[0]()
        assert self.kb.check() == []
        self.no_article_is_lost()
        self.hidden_stays_hidden()
        self.retracted_stays_gone()
        self.ids_resolve_and_names_keep_their_level()

    # What users do

    def ingest(self, count=12):
        """Like a monthly file: its rows are numbered from 1, and it repeats retracted ones."""
        batch, self.waiting = self.waiting[:count], self.waiting[count:]
        again = [row | {"title": f"UPDATE: {row['title']}"} for row in self.retracted.values()]
        rows = [*(row for _, row in batch), *again]
        if rows:
            self.kb.ingest([row | {"id": str(n)} for n, row in enumerate(rows, 1)])
        self.stored |= batch

    def build(self):
        self.kb.build(full=self.random.random() < 0.4)

    def edit(self):
        graph, before = EventGraph.read(self.kb.store), self.events()
        whole_before = exported(self.kb)
        events = graph[EVENT].sort("reports", "id", descending=True)["id"].to_list()
        event, other = self.random.sample(events[: len(events) * 2 // 3], 2)
        members = graph.members.filter(event=event)
        verb = self.random.choice(["hide", "hide", "merge", "split", "rename", "retype"])
        name = f"Given name {len(self.kb.edits())}"
        arguments = {
            "merge": [other],
            "split": sorted(members["article"])[: self.random.randrange(3)],
            "rename": [name],
            "retype": ["flood"],
        }.get(verb, [])
        try:
            number = getattr(self.kb, verb)(event, *arguments)
        except KBuilderError:
            assert exported(self.kb) == whole_before
            return
        named = {
            *members["article"],
            *(graph.members.filter(event=other)["article"] if verb == "merge" else ()),
        }
        after = self.events()
        for id_, old in before.items():
            if named.isdisjoint(graph.members.filter(event=id_)["article"]):
                assert [after[id_][key] for key in OWN_FIELDS] == [old[key] for key in OWN_FIELDS]
        now_hidden = EventGraph.read(self.kb.store).hidden_articles
        own = set(graph[REPORTS].filter(event=event)["article"]) if verb == "hide" else set()
        assert now_hidden == self.hidden | own
        if self.random.random() < 0.3:
            self.kb.undo(number)
            assert self.events() == before
        elif verb == "hide":
            self.hidings = {n: public - own for n, public in self.hidings.items()}
            self.hidings[number] = set(graph[REPORTS]["article"]) - now_hidden
        elif verb == "rename":
            self.names[name] = members["whole"][0]

    def undo(self):
        if in_force := [edit["number"] for edit in self.kb.edits() if not edit["undone"]]:
            self.kb.undo(number := self.random.choice(in_force))
            if self.hidings.pop(number, None) is not None:
                self.hidden = set()
                self.hidings = dict.fromkeys(self.hidings, frozenset())

    def retract(self):
        mark = self.random.choice(sorted(self.stored))
        article = self.article_ids()[mark]
        self.kb.retract(article)
        self.retracted[mark] = self.stored.pop(mark)
        self.hidden.discard(article)
        self.hidings = {number: public - {article} for number, public in self.hidings.items()}

    def copy(self):
        before = everything(self.kb)
        self.kb.copy_to("backup", overwrite=True)
        self.kb.reset()
        with KnowledgeBase("backup") as backup:
            backup.copy_to(self.kb.store.location)
        assert everything(self.kb) == before

    # What must hold

    def no_article_is_lost(self):
        texts = self.kb.store.read(ARTICLE)["text"]
        assert sorted(texts) == sorted(row["text"] for row in self.stored.values())

    def hidden_stays_hidden(self):
        graph = EventGraph.read(self.kb.store)
        assert graph.hidden_articles >= self.hidden
        self.hidden = graph.hidden_articles
        assert bool(self.hidings) >= bool(self.hidden)
        if len(self.hidings) == 1:
            assert self.hidden.isdisjoint(*self.hidings.values())
        self.kb.export("all.nt", options=ExportOptions(ALL_EVENTS.events, text=True, mentions=True))
        shown = Path("all.nt").read_text(encoding="utf-8")
        shown += repr((self.kb.events(all=True), self.kb.relations(), self.kb.diff()))
        lowered = shown.lower()
        for mark, article in self.article_ids().items():
            assert article not in self.hidden or mark.lower() not in lowered
        mentions = self.kb.store.read(MENTIONS)
        public = {one for article, one, *_ in mentions.rows() if article not in self.hidden}
        assert not [
            one for one in self.kb.store.read(ENTITY)["id"] if one not in public and one in shown
        ]

    def retracted_stays_gone(self):
        kept = repr(everything(self.kb)).encode()
        if (folder := Path(self.kb.store.location)).is_dir():
            kept += b"".join(file.read_bytes() for file in folder.rglob("*") if file.is_file())
        kept = kept.lower()
        assert not [mark for mark in self.retracted if mark.lower().encode() in kept]

    def ids_resolve_and_names_keep_their_level(self):
        graph = EventGraph.read(self.kb.store)
        current = set(graph[EVENT]["id"])
        for id_ in self.seen - current:
            try:
                assert self.kb.event(id_)["id"] in current
            except KBuilderError as error:
                assert self.retracted and "retracted" in str(error)
        self.seen |= current
        for id_, name in graph[EVENT]["id", "name"].rows():
            assert self.names.get(name) in (None, graph.members.filter(event=id_)["whole"][0])

    def article_ids(self):
        titles = self.kb.store.read(ARTICLE, ["id", "title"]).rows()
        return {title.split()[-1]: id_ for id_, title in titles}

    def events(self):
        events = map(json.loads, exported(self.kb).splitlines())
        return {event["id"]: event | {"former_ids": None} for event in events}


@pytest.mark.parametrize(
    ("location", "seed"), [("embedded", 0), ("embedded", 1), ("neo4j", 1)], indirect=["location"]
)
def test_the_guarantees_hold_whatever_users_do(location, example_file, seed, request):
    if seed:
        request.getfixturevalue("short_eras")
    with KnowledgeBase(location) as kb:
        walk = Walk(kb, rows_of(example_file), seed + 100 * ("://" in location))
        for _ in range(STEPS):
            walk.step()
