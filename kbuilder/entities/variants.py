"""Which names across a corpus are the same entity.

Each rule points a name at another, in a frame[key, other]. A short form (a surname, an acronym, a
name without its middle part) is joined to a long one only if that has four fifths of the evidence;
else it is ambiguous.
"""

import re
from collections.abc import Collection

import numpy as np
import polars as pl
from scipy.sparse import coo_array
from scipy.sparse.csgraph import connected_components

from kbuilder.core.frames import among, beside, each, mapped
from kbuilder.entities.census import Census
from kbuilder.entities.entity import ORGANISATION, PERSON, PLACE
from kbuilder.entities.gazetteer import gazetteer
from kbuilder.entities.kind_features import NO_NAME
from kbuilder.entities.known_names import known_names
from kbuilder.entities.spelling import (
    first_word,
    has_word,
    is_initials,
    is_phrase,
    last_word,
    surname,
)
from kbuilder.text.english import (
    COMPANY_SUFFIXES,
    NAME_SUFFIXES,
    PARTICLES,
    STOP_WORDS,
    word_map,
    word_set,
)

_DOMINANT = 0.8
_STORMS = word_set("names", "storms")
_NICKNAMES = word_map("names", "nicknames")

_COMPANY = f" (?:{'|'.join(sorted(COMPANY_SUFFIXES))})$"
_OPTIONAL_ENDING = r"(\w police) (?:department|service|force)$| (?:party|group)$"
_UNITED = r"^united (?:(s)tates|(n)ations|(k)ingdom) "
_PERSONAL = (
    rf"^(?<first>\S+) (?:(?<middle>.*?) )??(?<last>\S+(?: (?:{'|'.join(sorted(NAME_SUFFIXES))}))?)$"
)

_KEY, _KIND, _ARTICLES, _OTHER = map(pl.col, ("key", "kind", "articles", "other"))
_IS_NAMED = _KIND.fill_null(NO_NAME) != NO_NAME


def group_names(census: Census, kinds: pl.Series, common: Collection[str]) -> pl.DataFrame:
    """Frame[key, group] of each entity's keys, the main one first. An ambiguous name is in none."""
    names = census.names.select("key", "articles", "sure", "shortened", "spelling", kind=kinds)
    named = names.filter(_IS_NAMED)
    free = named.filter(~_is_fixed(_KEY))
    people = free.filter(_KIND == PERSON, is_phrase(_KEY))
    strays = _with_stray_words(names, named, people, common)
    same = pl.concat(
        [strays, _with_middle_names(people), _reworded(free.filter(_KIND == ORGANISATION))]
    )
    short = _abbreviated(names, census.longer)
    people = people.hstack(beside(people["key"], _connected(people["key"], same)))
    surnames, ambiguous = _surnames(names, people, census.surnames, common)
    groups = _connected(named["key"], pl.concat([same, short, surnames]))

    groups = groups.hstack(beside(groups["key"], names["key", "articles", "kind"]))
    # United States Senate is the better name, however often it is written US Senate.
    initials = pl.when(_KEY.str.contains(_UNITED)).then(_KEY.str.replace(_UNITED, "u${1}${2}${3} "))
    as_initials = beside(groups.select(initials).to_series(), names["key", "articles"])["articles"]
    is_stray = among(_KEY, strays["key"])
    groups = groups.select(
        "key",
        "group",
        is_clear=~is_stray & ~among(_KEY, ambiguous),
        is_fixed=_is_fixed(_KEY),
        is_whole=_IS_NAMED & ~is_stray & ~among(_KEY, surnames["key"]),
        uses=(_ARTICLES.fill_null(0) + as_initials.fill_null(0))
        / (1 + 3 * among(_KEY, short["key"])),
    ).filter(pl.col("is_clear").any().over("group"))
    return groups.sort("group", "is_fixed", "is_whole", "uses", "key", descending=True)[
        "key", "group"
    ]


def _connected(keys: pl.Series, pairs: pl.DataFrame) -> pl.DataFrame:
    """Frame[key, group] of these keys and those of the pairs."""
    nodes = pl.concat([keys, pairs["key"], pairs["other"].alias("key")]).unique().to_frame()
    numbers = nodes.with_columns(number=pl.int_range(pl.len()))
    ends = tuple(beside(end, numbers)["number"].to_numpy() for end in pairs)
    graph = coo_array((np.ones(pairs.height, bool), ends), shape=(nodes.height,) * 2)
    return nodes.with_columns(group=pl.Series(connected_components(graph, directed=False)[1]))


def _is_fixed(key: pl.Expr) -> pl.Expr:
    return among(key, [*known_names(), *gazetteer().regions])


def _is_dominant(evidence: pl.Expr, total: pl.Expr) -> pl.Expr:
    return (evidence > 0) & (evidence >= _DOMINANT * total)


def _with_stray_words(
    names: pl.DataFrame, named: pl.DataFrame, people: pl.DataFrame, common: Collection[str]
) -> pl.DataFrame:
    """Senior Republican John McCain is John McCain; a sentence's "Troubled Greece" is Greece."""
    cuts = [
        names.filter(~_is_fixed(_KEY)).select("key", "articles", "sure", "kind", other="key", cut=0)
    ]
    while (longer := cuts[-1].filter(is_phrase(_OTHER))).height:
        cuts.append(
            longer.with_columns(pl.col("cut") + 1, other=_OTHER.str.splitn(" ", 2).struct[1])
        )
    rows = pl.concat([cuts[0].clear(), *cuts[1:]]).join(
        named, left_on="other", right_on="key", suffix="_other"
    )
    rows = rows.filter(pl.col("articles_other") >= _ARTICLES)
    given = people.select(key=first_word(_KEY)).filter(_KEY.is_duplicated())["key"].unique()
    stray, cut = _KEY.str.strip_suffix(" " + _OTHER), pl.col("cut")
    is_given, is_junk = among(first_word(_KEY), given), ~_IS_NAMED
    no_first_name = ~is_given | ((cut > 1) & _is_fixed(stray))
    is_described = (pl.col("kind_other") == PERSON) & is_phrase(_OTHER) & (no_first_name | is_junk)
    is_opener = (cut == 1) & (pl.col("sure") == 0) & (_ARTICLES == 1) & among(stray, common)
    # the American CIA, but not British Columbia
    adjectives = [key for key, known in known_names().items() if known.adjective]
    rows = rows.filter(
        (is_described & ~among(first_word(_OTHER), PARTICLES))
        | (is_opener & (is_junk | ~is_given))
        | (among(stray, adjectives) & is_initials(pl.col("spelling")))
    )
    return rows.filter(cut == cut.min().over("key"))["key", "other"]


def _with_middle_names(people: pl.DataFrame) -> pl.DataFrame:
    rows = people.select("key", "articles", parts=_KEY.str.extract_groups(_PERSONAL)).unnest(
        "parts"
    )
    rows = rows.with_columns(
        first=each(rows["first"], lambda name: _sound(_NICKNAMES.get(name, name)), pl.String),
        middle=pl.col("middle").str.replace_all(r"(\S)\S* ?", "$1"),
    ).filter(pl.len().over("first", "last") > 1)
    is_plain = pl.col("middle").is_null()
    total = (_ARTICLES * ~is_plain).sum().over("first", "last")
    rows = rows.filter(
        is_plain | _is_dominant(_ARTICLES.sum().over("first", "last", "middle"), total)
    )
    return rows.select("key", other=_KEY.first().over("first", "last"))


def _sound(first_name: str) -> str:
    """Muammar and Moammar, or Mohamed and Muhammad; but not Mario and Maria."""
    if len(first_name) < 7:
        return first_name
    middle = re.sub(r"(.)\1", r"\1", re.sub("[aeiou]+", "*", first_name[1:-1]))
    return first_name[0] + middle + first_name[-1]


def _reworded(bodies: pl.DataFrame) -> pl.DataFrame:
    """US Department of State and United States State Department; Chelsea and Chelsea FC."""
    short = _KEY.str.replace(_COMPANY, "")
    short = pl.when(_ARTICLES > 2).then(short.str.replace(_OPTIONAL_ENDING, "$1")).otherwise(short)
    rows = bodies.select("key", short=short)
    rows = rows.filter(~_is_fixed(pl.col("short")))  # Australia Inc, Republican Group
    rows = rows.with_columns(short=mapped(rows["short"], _in_plain_order, pl.String))
    return rows.select("key", other=_KEY.first().over("short")).filter(_KEY != _OTHER)


def _in_plain_order(key: str) -> str:
    words = key.split()
    for length in range(min(len(words) - 1, 3), 0, -1):
        if (known := known_names().get(" ".join(words[:length]))) and known.kind:
            words[:length] = [known.name]
            break
    if len(words) in (3, 4) and words[-3] in ("department", "ministry") and words[-2] == "of":
        words[-3:] = [words[-1], words[-3]]
    return "\t".join(words)


def _abbreviated(names: pl.DataFrame, longer: pl.DataFrame) -> pl.DataFrame:
    """Acronyms, and last words like Yankees and Katrina, that articles spell out in one way."""
    rows = longer.rename({"longer": "other"}).filter(~_OTHER.str.starts_with(_KEY + " "))
    rows = rows.join(names, on="key").filter(~_is_fixed(_KEY), _KIND.ne_missing(NO_NAME))
    rows = rows.with_columns(
        is_short=is_initials(pl.col("spelling")),
        kind_other=beside(rows["other"], names["key", "kind"])["kind"].fill_null(NO_NAME),
    )
    acronyms = rows.filter("is_short")
    spelt = pl.Series(
        [_spelt_by(*pair) for pair in acronyms["key", "other"].rows()], dtype=pl.String
    )
    rows = pl.concat(
        [
            acronyms.with_columns(reading=spelt),
            rows.filter(~pl.col("is_short")).with_columns(reading="other"),
        ]
    )
    uses, evidence, kind, is_short = map(pl.col, ("uses", "evidence", "kind_other", "is_short"))
    rows = rows.with_columns(evidence=uses.sum().over("key", "reading"))
    # The Chinese CDC is not the CDC that most articles mean.
    is_rare_namesake = (uses / evidence < 0.15) & (
        pl.col("reading").str.head(4) != _OTHER.str.head(4)
    )
    # Two letters stand for too many things.
    is_spelt_out = evidence * pl.when(_KEY.str.len_chars() > 2).then(40).otherwise(3) >= _ARTICLES
    is_a_storm = among(_OTHER.str.split(" ").list.get(-2, null_on_oob=True), _STORMS)
    is_its_end = (
        (evidence * 2 >= _ARTICLES) & (kind != PLACE) & (kind.eq_missing(_KIND) | is_a_storm)
    )
    return rows.filter(
        _is_dominant(evidence, uses.sum().over("key")),
        ~(is_short & is_rare_namesake),
        ~kind.is_in([NO_NAME, PERSON]) & (_KIND.ne_missing(PLACE) | (kind == PLACE)),
        pl.when(has_word(_OTHER, _KEY) & ~is_phrase(_KEY))
        .then(is_its_end)
        .otherwise(is_short & is_spelt_out),
    )["key", "other"]


def _spelt_by(acronym: str, key: str) -> str:
    """The part of a name that its acronym spells, so that a leading US makes no other reading."""
    words = [word.removesuffix("s") for word in key.split() if word not in STOP_WORDS]
    start = "".join(word[:1] or "s" for word in words).find(acronym)
    return " ".join(words[start : start + len(acronym)]) if start >= 0 and len(acronym) > 2 else key


def _surnames(
    names: pl.DataFrame, people: pl.DataFrame, endings: pl.DataFrame, common: Collection[str]
) -> tuple[pl.DataFrame, pl.Series]:
    """The person that each bare surname means, and the bare names that could mean several."""
    judged = names.filter(is_phrase(_KEY), _KIND.is_not_null()).select(surname(_KEY), -_ARTICLES)
    firsts = people.select(key=first_word(_KEY), articles=_ARTICLES // 4)  # a bare Bernie
    unjudged = pl.concat([endings, judged, firsts]).group_by("key").sum()
    # Being called by surname alone is the better evidence of who a bare surname is.
    evidence = pl.col("evidence")
    bearers = (
        people.select(
            "group", key=last_word(_KEY), other=_KEY, evidence=_ARTICLES + 3 * pl.col("shortened")
        )
        .filter(~among(_KEY, NAME_SUFFIXES))
        .group_by("key", "group")
        .agg(_OTHER.first(), evidence.sum())
    )
    bearers = bearers.hstack(
        [*beside(bearers["key"], unjudged), *beside(bearers["key"], names["key", "kind"])]
    )
    is_claimed = among(_KEY, common) | _is_fixed(_KEY) | among(_KEY, gazetteer().cities)
    meant = bearers.filter(
        (_KIND == PERSON).fill_null(~is_claimed),
        _is_dominant(evidence, evidence.sum().over("key") + _ARTICLES.fill_null(0)),
    )
    bare = names.filter(_KIND == PERSON, ~is_phrase(_KEY), ~among(_KEY, meant["key"]))
    shared = bare.filter(among(_KEY, bearers["key"]) | among(_KEY, firsts["key"]))
    return meant["key", "other"], shared["key"]
