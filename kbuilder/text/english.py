"""The word lists of data/en.toml, and those of them that several rules share."""

import tomllib

from kbuilder.resources import DATA

_LISTS = tomllib.loads((DATA / "en.toml").read_text(encoding="utf-8"))


def word_set(section: str, name: str) -> frozenset[str]:
    return frozenset(_LISTS[section][name].split())


def word_map(section: str, name: str) -> dict[str, str]:
    return dict(_LISTS[section][name])


STOP_WORDS = word_set("prose", "stop_words")
WEEKDAYS = word_set("names", "weekdays")
CALENDAR = WEEKDAYS | {f"{day}s" for day in WEEKDAYS} | word_set("names", "calendar")
OPENERS = (STOP_WORDS - word_set("names", "never_openers")) | word_set("names", "openers")

ABBREVIATED_TITLES = word_set("names", "abbreviated_titles")
ABBREVIATIONS = ABBREVIATED_TITLES | word_set("names", "abbreviated_places")
TITLES = ABBREVIATED_TITLES | word_set("names", "titles")
DOUBTFUL_TITLES = word_set("names", "doubtful_titles")
REGNAL_TITLES = word_set("names", "regnal_titles")
OFFICES = word_set("names", "offices")

ORGANISATION_HEADS = word_set("names", "organisation_heads")
PLACE_HEADS = word_set("names", "place_heads")
OTHER_HEADS = word_set("names", "other_heads")
HEADS = ORGANISATION_HEADS | PLACE_HEADS | OTHER_HEADS | word_set("names", "further_heads")
GENERIC = (
    (HEADS | TITLES | DOUBTFUL_TITLES | REGNAL_TITLES | OFFICES | CALENDAR | OPENERS)
    - word_set("names", "never_generic")
) | word_set("names", "generic")

STATE_ABBREVIATIONS = word_map("names", "state_abbreviations")

PARTICLES = word_set("names", "particles")
NAME_SUFFIXES = word_set("names", "name_suffixes")
COMPANY_SUFFIXES = word_set("names", "company_suffixes")
