"""Stores whose annotations another version of kbuilder made."""

from hashlib import sha256

import polars as pl
import pytest
from pipeline.readers import CHILE_QUAKE, DUBAI_TOWER, HAITI_QUAKE, event_of, without_ids

from kbuilder import KnowledgeBase
from kbuilder.pipeline import annotations
from kbuilder.store.changes import Changes
from kbuilder.store.schema import ANNOTATION, BUILD
from kbuilder.text import RULES


def commit(kb, table, rows):
    changes = Changes()
    changes.replace(table, kb.store.read(table), rows)
    kb.store.commit(changes)


def outdate(kb):
    unreadable = dict.fromkeys(("lead", "words", "names", "dates"), pl.lit("another encoding"))
    commit(kb, ANNOTATION, kb.store.read(ANNOTATION).with_columns(rules=RULES - 1, **unreadable))
    commit(kb, BUILD, kb.store.read(BUILD).with_columns(models=pl.lit(["older rules"])))


def test_the_version_of_the_rules_changes_with_what_they_find(built_example):
    with KnowledgeBase(built_example) as kb:
        digest = sha256(kb.store.read(ANNOTATION).write_ndjson().encode()).hexdigest()[:16]
    assert (RULES, digest) == (2, "c35d187f4249a795"), "Raise RULES, and put both here"


def test_the_next_build_redoes_stale_annotations_and_resumes(example, monkeypatch):
    events, stored = without_ids(example), example.store.read(ANNOTATION)
    outdate(example)
    assert "another version" in example.status()["full_build_due"]
    monkeypatch.setattr(annotations, "_BATCH", 60)
    commit_batch = example.store.commit

    def interrupted(changes):
        commit_batch(changes)
        raise KeyboardInterrupt

    with monkeypatch.context() as patched, pytest.raises(KeyboardInterrupt):
        patched.setattr(example.store, "commit", interrupted)
        example.build()
    report = example.build()
    assert (report.full, report.annotated_again) == (True, 40)
    assert example.store.read(ANNOTATION).equals(stored)
    assert (without_ids(example), example.status()["full_build_due"]) == (events, None)


def test_other_commands_never_read_a_stale_annotation(example):
    outdate(example)
    assert example.explain(CHILE_QUAKE)["closest_inside"]
    example.hide(event_of(example, HAITI_QUAKE)["id"])
    example.retract(DUBAI_TOWER)
    assert example.check() == []
    assert example.status()["full_build_due"]


def test_a_missing_annotation_is_made_again(example):
    commit(example, ANNOTATION, example.store.read(ANNOTATION).slice(1))
    assert example.build().annotated_again == 1
    assert example.check() == []


def test_another_tagger_under_the_same_name_makes_the_next_build_full(example):
    assert not example.build().full
    [tagger, *others] = example.status()["last_build"]["models"]
    models = pl.lit([tagger.partition("@")[0] + "@another digest", *others])
    commit(example, BUILD, example.store.read(BUILD).with_columns(models=models))
    assert example.build().full
