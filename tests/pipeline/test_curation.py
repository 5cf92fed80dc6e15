import pytest
from pipeline.readers import (
    CHILE_QUAKE,
    DUBAI_TOWER,
    HAITI_QUAKE,
    LONE,
    articles_of,
    event_of,
    exported,
    without_ids,
)

from kbuilder import KBuilderError


def test_edits_apply_at_once_survive_a_full_build_and_can_be_undone(example):
    original = without_ids(example)
    quake, tower = event_of(example, HAITI_QUAKE), event_of(example, DUBAI_TOWER)
    numbers = [
        example.rename(quake["id"], "The <b>quake</b>"),
        example.retype(quake["id"], "flood"),
        example.hide(tower["id"]),
    ]
    for _ in ("at once", "after a full build"):
        edited = example.event(quake["id"])
        assert edited["name"] == "The <b>quake</b>"
        assert [kind["name"] for kind in edited["types"]] == ["flood"]
        assert tower["id"] not in exported(example)
        assert tower["id"] not in {event["id"] for event in example.events(all=True)}
        example.build(full=True)
    for number in numbers:
        example.undo(number)
    assert [edit["undone"] for edit in example.edits()] == [True] * 3
    assert example.event(quake["id"])["name"] == quake["name"]
    example.build(full=True)
    assert without_ids(example) == original


def test_a_merge_redirects_the_old_id_until_it_is_undone(example):
    quake, lone = event_of(example, CHILE_QUAKE), event_of(example, LONE)
    number = example.merge(lone["id"], quake["id"])
    assert {row["id"]: row["change"] for row in example.diff()}[lone["id"]] == "merged"
    assert "Chile" in example.event(lone["id"])["name"]
    example.build(full=True)
    merged = example.event(lone["id"])
    assert merged["id"] == quake["id"]
    assert articles_of(merged) == articles_of(quake) | {LONE}
    assert lone["id"] in exported(example)
    assert example.check() == []
    example.undo(number)
    assert articles_of(example.event(lone["id"])) == {LONE}
    assert example.check() == []


def test_a_split_takes_articles_out_of_the_event_and_its_story(example):
    quake = event_of(example, CHILE_QUAKE)
    example.split(quake["id"], CHILE_QUAKE)
    example.build(full=True)
    alone = event_of(example, CHILE_QUAKE)
    assert (articles_of(alone), alone["parent"]) == ({CHILE_QUAKE}, None)
    assert articles_of(example.event(quake["id"])) == articles_of(quake) - {CHILE_QUAKE}
    assert example.check() == []


def test_a_super_event_can_be_dissolved(example):
    story = example.event(event_of(example, HAITI_QUAKE)["parent"])
    example.split(story["id"])
    assert [example.event(part["id"])["parent"] for part in story["parts"]] == [None] * len(
        story["parts"]
    )
    assert example.event(story["id"])["id"] in {part["id"] for part in story["parts"]}
    assert example.check() == []


def test_a_super_event_can_absorb_one_of_its_parts_or_another_story(example):
    quake = event_of(example, HAITI_QUAKE)
    other = next(
        e["parent"] for e in example.events() if e["parent"] not in (None, quake["parent"])
    )
    reports = articles_of(example.event(other)) | articles_of(example.event(quake["parent"]))
    example.merge(quake["parent"], other)
    example.merge(other, quake["id"])
    assert articles_of(event_of(example, HAITI_QUAKE)) == reports
    assert example.check() == []


def test_bad_edits_are_refused_and_not_logged(example):
    quake = event_of(example, HAITI_QUAKE)
    for edit in (
        lambda: example.merge(quake["id"], quake["id"]),
        lambda: example.merge(quake["id"], "absent"),
        lambda: example.split(quake["id"], DUBAI_TOWER),
        lambda: example.split(quake["id"], *articles_of(quake)),
        lambda: example.rename(quake["id"], " "),
        lambda: example.retype(quake["id"], "no such type"),
        lambda: example.undo(1),
    ):
        with pytest.raises(KBuilderError):
            edit()
    assert example.edits() == []


def test_the_ids_of_merged_stories_lead_to_the_merged_story(example):
    parents = [event["parent"] for event in example.events() if event["parent"]]
    first, second = list(dict.fromkeys(parents))[:2]
    reports = articles_of(example.event(first)) | articles_of(example.event(second))
    example.merge(first, second)
    assert articles_of(example.event(first)) == articles_of(example.event(second)) == reports


@pytest.mark.parametrize("verb", ["merge", "hide", "rename", "retype"])
def test_undo_gives_back_the_same_export_despite_a_later_edit_elsewhere(example, verb):
    quake, tower = event_of(example, HAITI_QUAKE), event_of(example, DUBAI_TOWER)
    before = exported(example, "before.ttl")
    arguments = {"merge": [quake["later"][0]["id"]], "rename": ["Quake"], "retype": ["flood"]}
    first = getattr(example, verb)(quake["id"], *arguments.get(verb, []))
    second = example.rename(tower["id"], "Tower")
    example.undo(first)
    example.undo(second)
    assert exported(example, "after.ttl") == before
    assert example.check() == []


def test_a_merged_entity_leads_to_the_survivor_until_that_is_undone(example):
    haiti, chile = example.entity("Haiti")["id"], example.entity("Chile")["id"]
    number = example.merge_entities(haiti, chile)
    assert example.entity(chile)["id"] == haiti
    example.undo(number)
    assert (example.entity(chile)["id"], example.check()) == (chile, [])
