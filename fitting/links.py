"""The linker's weights, round by round. It prints how well they do on the batches left out."""

import json
from collections.abc import Callable, Iterator, Sequence
from typing import NamedTuple

import numpy as np
import polars as pl
from scipy.optimize import minimize

from fitting.corpora import Corpora
from fitting.link_lists import (
    UNKNOWN,
    Lesson,
    as_lists,
    namesakes,
    of_offices,
    of_own_names,
    of_places,
    versions,
    with_stray_aliases,
)
from fitting.link_scenes import (
    Reading,
    Scene,
    labelled_entries,
    labelled_places,
    readings,
    scenes_of,
)
from fitting.local_news import local_news
from kbuilder.core.corpus import Flags, Integers, Reals
from kbuilder.core.fitted import Features
from kbuilder.entities.linker.choice import NONE, SURE_OF_AN_ENTRY, Judge, chances_by, chosen
from kbuilder.entities.linker.entries import ENTRY_ROUND, entries_called, keys_of
from kbuilder.entities.linker.entry_features import EntryCandidates
from kbuilder.entities.linker.rounds import PLACE_ROUNDS, Located, begin, finish

LOCAL_OUTLETS, LOCAL_WEIGHT = 1_200, 0.1
PLACES_WEIGHT, OWN_WEIGHT = 0.1, 0.1  # of those lists, beside the labelled namesakes
OFFICES_WEIGHT = 0.05
DECAY = 0.3

Weights = dict[str, dict[str, float]]  # by round and feature


class Choices(NamedTuple):
    """Names whose truth is known. Each array is by candidate."""

    features: Features
    names: Integers
    is_right: Flags
    weights: Reals  # of its name


def fit_choices(parts: Sequence[Choices]) -> dict[str, float]:
    """Maximum likelihood of the right candidate, or of none, with a penalty on squared weights."""
    order = list(parts[0].features)
    inputs = np.vstack(
        [np.column_stack([p.features[f][p.weights > 0] for f in order]) for p in parts]
    )
    starts = np.concatenate([np.diff(p.names[p.weights > 0], prepend=-1) > 0 for p in parts])
    is_right, weights = (np.concatenate([p[at][p.weights > 0] for p in parts]) for at in (2, 3))
    names, inputs = np.cumsum(starts) - 1, inputs.astype(np.float64)

    def loss(values: Reals) -> tuple[float, Reals]:
        scores = np.minimum(inputs @ values, 50)
        totals = 1 + np.bincount(names, np.exp(scores))
        entropy = weights[starts] @ np.log(totals) - (weights * is_right) @ scores
        errors = weights * (np.exp(scores) / totals[names] - is_right)
        return entropy + DECAY * values @ values / 2, errors @ inputs + DECAY * values

    best = minimize(loss, np.zeros(len(order)), jac=True, method="L-BFGS-B", options={"ftol": 1e-7})
    return dict(zip(order, best.x.round(2).tolist(), strict=True))


def judge_by(
    weights: Weights, note: Callable[[str, Features, Integers], None] | None = None
) -> Judge:
    def judge(round_: str, features: Features, names: Integers) -> Reals:
        if note:
            note(round_, features, names)
        return chances_by(weights.get(round_, {}), features, names)

    return judge


def located(scene: Scene | Reading, judge: Judge) -> Located:
    names = scene.names if isinstance(scene, Scene) else scene.batch.names
    begun, usage = begin(names, scene.outlets, judge)
    return finish(begun, scene.outlets, usage, judge)


def place_choices(scene: Scene, round_: str, weights: Weights) -> Choices:
    seen: dict[str, Features] = {}
    found = located(
        scene, judge_by(weights, lambda name, features, _: seen.update({name: features}))
    )
    names, places = (found.chances[column].to_numpy() for column in ("row", "place"))
    return choices_of(seen[round_], names, places, scene)


def choices_of(
    features: Features, names: Integers, candidates: Integers, known: Scene | Lesson
) -> Choices:
    is_right = candidates == known.truth[names]
    # A truth that is no candidate teaches nothing that the linker could learn.
    is_fair = (known.truth[names] == NONE) | np.isin(names, names[is_right])
    return Choices(features, names, is_right, known.weights[names] * is_fair)


def lessons_of(reading: Reading, where: Located) -> Iterator[Lesson]:
    names, is_seen = reading.batch.names, ~reading.is_held_out
    truth = labelled_entries(reading)
    yield from versions(Lesson(namesakes(), truth, is_seen * (truth != UNKNOWN) * 1.0))
    scene = next(scenes_of(reading))
    yield from versions(of_places(names["key"], scene.truth, PLACES_WEIGHT * scene.weights))
    yield of_own_names(reading.entities, names["entity"].to_numpy(), OWN_WEIGHT * is_seen)
    yield with_stray_aliases(reading.entities, names, OWN_WEIGHT * is_seen)
    yield of_offices(names, where.places, OFFICES_WEIGHT * is_seen)


def entry_choices(reading: Reading, where: Located, lesson: Lesson) -> tuple[Choices, Integers]:
    """With each candidate's identity."""
    forms = reading.batch.forms
    batch = reading.batch._replace(forms=forms.filter(lesson.truth[forms["row"]] != UNKNOWN))
    keys = keys_of(batch, where, reading.other_keys)
    entries = entries_called(as_lists(lesson.entries), keys["key"])
    found = EntryCandidates(batch.names, keys, where, entries, reading.articles)
    identities = entries.rows["identity"].cast(pl.Int64).to_numpy()[found.entries]
    return choices_of(found.features, found.names, identities, lesson), identities


def report_entries(real: list[Reading], where: list[Located], weights: Weights) -> None:
    picks, truths = [], []
    for reading, own in zip(real, where, strict=True):
        truths.append(truth := np.where(reading.is_held_out, labelled_entries(reading), UNKNOWN))
        if (truth == UNKNOWN).all():
            return
        found, identities = entry_choices(reading, own, Lesson(namesakes(), truth, truth * 0.0))
        chances = chances_by(weights[ENTRY_ROUND], found.features, found.names)
        picks.append(chosen(identities, found.names, chances >= SURE_OF_AN_ENTRY, len(truth)))
    report("Listed namesakes", np.concatenate(picks), np.concatenate(truths))


def report(title: str, chosen: Integers, truth: Integers) -> None:
    chosen, truth = chosen[truth != UNKNOWN], truth[truth != UNKNOWN]
    right, linked, true = ((chosen == truth) & (truth != NONE)).sum(), chosen != NONE, truth != NONE
    if true.any():
        print(f"{title}: {right} right of {linked.sum()} linked and of {true.sum()} linkable")


def fit(corpora: Corpora) -> str:
    real = list(readings(corpora))
    names, outlets, truth = local_news(LOCAL_OUTLETS)
    scenes = [scene for reading in real for scene in scenes_of(reading)]
    scenes.append(Scene(names, outlets, truth, np.full(len(truth), LOCAL_WEIGHT)))
    weights: Weights = {}
    for round_ in PLACE_ROUNDS:
        weights[round_] = fit_choices([place_choices(scene, round_, weights) for scene in scenes])
    where = [located(reading, judge_by(weights)) for reading in real]
    held_out = [np.where(one.is_held_out, labelled_places(one), UNKNOWN) for one in real]
    report("Places", np.concatenate([one.places for one in where]), np.concatenate(held_out))
    parts = [
        entry_choices(reading, own, lesson)[0]
        for reading, own in zip(real, where, strict=True)
        for lesson in lessons_of(reading, own)
    ]
    weights[ENTRY_ROUND] = fit_choices(parts)
    report_entries(real, where, weights)
    return json.dumps(weights, indent=1) + "\n"
