"""The entries of users' lists that names may mean, with what speaks for each."""

import numpy as np
import polars as pl

from kbuilder.core.corpus import Integers, Reals
from kbuilder.core.fitted import Features
from kbuilder.entities.dictionary import is_ordinary
from kbuilder.entities.entity import PERSON, UNJUDGED
from kbuilder.entities.gazetteer import Level
from kbuilder.entities.linker.entry_places import areas_named, padded
from kbuilder.entities.linker.names import ADJECTIVE
from kbuilder.entities.linker.rounds import Located
from kbuilder.entities.listed import Entries
from kbuilder.entities.phrases import LOWER_CASE
from kbuilder.entities.places import places, points_of
from kbuilder.entities.spelling import is_lower
from kbuilder.entities.spot_tables import flagged
from kbuilder.entities.spotting import SPORTING, SURE, TITLED
from kbuilder.text.english import GENERIC, STOP_WORDS

# How a name leads to an entry
WRITTEN, NAMED, OTHERWISE = range(3)  # as the article has it; as the corpus does; by any other key

_STEM = 5  # letters
_NEXT_TO = 30  # characters
_NEAR = 100  # km
_SHORT = 3  # letters, up to which capitals tell WHO from Who
_CAPITALISED_LEAD = r"\b((?:[A-Z][\w.]* )?[A-Z][\w.]*)(?:['’]s)?$"
_PAIR = ["row", "entry"]
_OF_A_NAME = ("article", "flags", "position", "before", "after")


class EntryCandidates:
    def __init__(
        self,
        names: pl.DataFrame,
        keys: pl.DataFrame,
        located: Located,
        entries: Entries,
        articles: pl.DataFrame,
    ) -> None:
        """`keys` is a frame[row, key, written, route] of the ways to look each name up.

        The entries' rows have their `place`, and `articles` has `published` and `words`.
        """
        self._of = names.with_columns(row=pl.int_range(pl.len()))
        self.located = located
        rows = _pairs(keys, entries.names).join(
            self._of.select("row", *_OF_A_NAME, whole="key", judged="kind"),
            on="row",
        )
        rows = rows.join(entries.rows.with_columns(entry=pl.int_range(pl.len())), on="entry")
        rows = rows.sort(_PAIR).with_columns(
            published=articles["published"].gather(rows.sort(_PAIR)["article"]),
            # What the entry says besides the name that led to it
            rest=_without(padded(pl.col("name")), pl.col("key")),
            about=_without(padded(pl.col("description")), pl.col("key")),
            # And what the article's name for it has besides, as Alabama Supreme Court has
            more=_without(pl.format(" {} ", "whole"), pl.col("key")),
            # And the words with capitals just before the name
            lead=padded(pl.col("before").str.extract(_CAPITALISED_LEAD)),
        )
        self.rows = rows
        self.names: Integers = rows["row"].to_numpy()
        self.entries: Integers = rows["entry"].to_numpy()
        texts = ("rest", "about", "more", "lead")
        areas = areas_named(pl.concat([rows[text] for text in texts]).unique())
        name = rows.select(**_name_measures(rows["key"]))
        own = rows.select(**_entry_measures(), **_wording_measures(), **_date_measures())
        context = (self._in_areas(areas), self._in_words(areas, articles["words"]))
        # A name like Ministry of Health needs its context, where Boris Johnson needs none.
        is_open = (name["name: ordinary words"] | ~name["name: the only entry with it"]).to_numpy()
        of_context = _arrays(*context)
        self.features: Features = {
            **_arrays(name, own, self._as_a_place(), self._in_longer_names(areas)),
            **_arrays(self._after_an_area(areas)),
            **{feature: one * is_open for feature, one in of_context.items()},
            **{
                f"{feature}, for a distinct name": one * ~is_open
                for feature, one in of_context.items()
            },
        }

    def _for_each(self, values: pl.DataFrame) -> pl.DataFrame:
        return (
            self.rows.select(_PAIR).join(values, _PAIR, "left", maintain_order="left").drop(_PAIR)
        )

    def _as_a_place(self) -> pl.DataFrame:
        """Beside the places that the name may be."""
        table, chances = places(), self.located.chances
        pairs = self.rows.select(*_PAIR, "latitude", "longitude", own="place")
        pairs = pairs.join(chances, on="row").sort(*_PAIR, "place")
        own, other = pairs["own"].to_numpy(), pairs["place"].to_numpy()
        points = np.where(own[:, None] >= 0, table.points[own], points_of(pairs))
        apart = np.linalg.norm(points - table.points[other], axis=1)
        is_it = (own == other) | ((own < 0) & (apart < _NEAR))
        is_unplaced = (own < 0) & np.isnan(apart)
        thousandths = (pl.col("chance") * 1000).round().cast(pl.Int64)
        shares = {
            "place: the name means it": is_it,
            "place: the name means another": ~is_it & ~is_unplaced & ~(apart < _NEAR),
            "place: the name means one near it": ~is_it & (apart < _NEAR),
            "place: the name means one, and it is unplaced": is_unplaced,
        }
        sums = pairs.select(
            *_PAIR, **{k: thousandths * pl.Series(one) for k, one in shares.items()}
        )
        return self._for_each(sums.group_by(_PAIR).sum()) / 1000

    def _in_areas(self, areas: pl.DataFrame) -> pl.DataFrame:
        """Whether the article names the countries and states that the entry's own words name."""
        table, chosen = places(), self.located.places
        around = table.areas[chosen[chosen >= 0]]
        named = self._of.filter(chosen >= 0).select("article", other="row", at="position")
        named = pl.concat(
            named.with_columns(area=around[:, level]) for level in (Level.COUNTRY, Level.REGION)
        )
        own = pl.concat(
            self.rows.select(*_PAIR, "article", "position", text=text).join(areas, on="text")
            for text in ("rest", "about")
        )
        hits = own.join(named, on=["article", "area"]).filter(pl.col("other") != pl.col("row"))
        found = hits.group_by(_PAIR).agg(
            count=pl.col("other").n_unique(), gap=(pl.col("at") - pl.col("position")).abs().min()
        )
        totals = named.group_by("article").agg(total=pl.col("other").n_unique())
        rows = own.unique(_PAIR).join(found, _PAIR, "left").join(totals, "article", "left")
        count, total = pl.col("count").fill_null(0), pl.col("total").fill_null(0)
        measures = {
            "country: named": count > 0,
            "country: its share of the places": count / (total + 0.5),
            "country: named next to it": pl.col("gap") < _NEXT_TO,
            "country: not named": count == 0,
            "country: only others are named": (count == 0) & (total > 0),
        }
        each = self._for_each(rows.select(*_PAIR, **measures)).with_columns(row=self.names)
        alone = {
            f"{name}, for it alone": pl.col(name) & (pl.col(name).sum().over("row") == 1)
            for name in ("country: named", "country: named next to it")
        }
        return each.with_columns(**alone).drop("row")

    def _in_longer_names(self, areas: pl.DataFrame) -> pl.DataFrame:
        """Whether the rest of the name that the article has in full agrees with the entry."""
        is_part = (pl.col("more") != " ") & (pl.col("more") != pl.format(" {} ", "whole"))
        parts = self.rows.filter(is_part)
        theirs, rest, about = (
            parts.select(*_PAIR, text=text).join(areas, on="text")
            for text in ("more", "rest", "about")
        )
        agreeing = theirs.join(pl.concat([rest, about]), [*_PAIR, "area"], "semi")
        words = [pl.col(text).str.extract_all(r"\w+") for text in ("more", "rest", "about")]
        is_known = words[0].list.set_difference(pl.concat_list(words[1:])).list.len() == 0
        agreeing = pl.concat([agreeing[_PAIR], parts.filter(is_known)[_PAIR]]).unique()
        rows = parts[_PAIR].join(agreeing.with_columns(agrees=True), _PAIR, "left")
        agrees = pl.col("agrees").is_not_null()
        measures = {"name: part of one that fits": agrees, "name: part of another": ~agrees}
        return self._for_each(rows.select(*_PAIR, **measures))

    def _after_an_area(self, areas: pl.DataFrame) -> pl.DataFrame:
        """Whether "Egyptian" or "Egypt's", just before the name, is the entry's country."""
        told, rest, about = (
            self.rows.select(*_PAIR, text=text).join(areas, on="text")
            for text in ("lead", "rest", "about")
        )
        own = pl.concat([rest, about]).select(*_PAIR, own="area")
        fits = (pl.col("area") == pl.col("own")).any()
        measures = {"wording: after its country": fits, "wording: after another": ~fits}
        return self._for_each(told.join(own, _PAIR).group_by(_PAIR).agg(**measures))

    def _in_words(self, areas: pl.DataFrame, words: pl.Series) -> pl.DataFrame:
        """Whether the article has the other words of the entry's label and description."""
        stem, texts = pl.col("word").str.head(_STEM), ("rest", "about")
        own = pl.concat([self.rows[text] for text in texts]).unique().to_frame("text")
        own = own.with_columns(word=pl.col("text").str.extract_all(r"\w{3,}")).explode("word")
        of_areas = areas.select("text", word=pl.col("key").str.split(" ")).explode("word")
        own = own.join(of_areas, ["text", "word"], "anti")
        stems = own.filter(~pl.col("word").is_in(list(STOP_WORDS))).select("text", stem).unique()
        asked = self.rows.filter(pl.any_horizontal(pl.col(texts) != " "))["article"].unique()
        present = (
            pl.DataFrame({"article": asked, "word": words.gather(asked)})
            .with_columns(pl.col("word").str.to_lowercase().str.extract_all(r"\w+"))
            .explode("word")
            .select("article", stem, is_there=True)
            .join(stems, on="word", how="semi")
            .unique()
        )
        there, columns = pl.col("is_there").fill_null(False), []
        for text, kind in zip(texts, ("label", "description"), strict=True):
            uses = self.rows.select(*_PAIR, "article", text=text).join(stems, on="text")
            measures = {
                f"{kind}: has other words": pl.len() > 0,
                f"{kind}: one of them is in the article": there.any(),
                f"{kind}: their share in the article": there.mean(),
            }
            found = uses.join(present, ["article", "word"], "left").group_by(_PAIR).agg(**measures)
            columns.append(self._for_each(found))
        return pl.concat(columns, how="horizontal")


def _arrays(*frames: pl.DataFrame) -> dict[str, Reals]:
    return {one.name: one.cast(pl.Float64).fill_null(0).to_numpy() for f in frames for one in f}


def _pairs(keys: pl.DataFrame, names: pl.DataFrame) -> pl.DataFrame:
    """A row for each name and each entry that it leads to, with the best way there."""
    written, listed, route = pl.col("written"), pl.col("spelling"), pl.col("route")
    is_short = pl.col("key").str.len_chars() <= _SHORT
    is_upper = [one == one.str.to_uppercase() for one in (written, listed)]
    misfits = (is_lower(written) & ~is_lower(listed)) | (is_short & (is_upper[0] != is_upper[1]))
    ways = keys.join(names, on="key").filter(~misfits.fill_null(False))
    ways = ways.filter((route < OTHERWISE) | (route.min().over("row") == OTHERWISE))
    ways = ways.with_columns(is_lower=is_lower(listed).fill_null(False))
    order = [~pl.col("is_label"), route, -pl.col("key").str.len_chars().cast(pl.Int64)]
    best = ways.sort(*order, "key", "is_lower").unique(_PAIR, keep="first")
    return best.select(*_PAIR, "key", "route", "is_label", "is_lower")


def _without(text: pl.Expr, key: pl.Expr) -> pl.Expr:
    return text.str.split(" " + key + " ").list.join(" ").str.replace("^ +$", " ")


def _name_measures(keys: pl.Series) -> dict[str, pl.Expr]:
    key, is_label, is_lower_ = pl.col("key"), pl.col("is_label"), pl.col("is_lower")
    ordinary = key.is_in([one for one in keys.unique() if all(map(is_ordinary, one.split()))])
    is_word, is_judged = ~key.str.contains(" "), pl.col("judged") != UNJUDGED
    is_alone = pl.len().over("row") == 1
    is_only_label = is_label & (is_label.sum().over("row") == 1) & ~is_alone
    return {
        "name: any": pl.col("row") >= 0,
        "name: its label": is_label,
        "name: the only entry with it": is_alone,
        "name: the only label with it": is_only_label,
        "name: the only label, and a distinct name": is_only_label & ~ordinary & ~is_word,
        "name: entries with it": pl.len().over("row").log(),
        "name: not as written": pl.col("route") == OTHERWISE,
        "name: a rival has a longer form": key.str.len_chars()
        < key.str.len_chars().max().over("row"),
        "name: one word of several": is_word & ~is_label & (key.str.len_chars() > 2 * _SHORT - 2),
        "name: an adjective": flagged(ADJECTIVE) & (pl.col("route") == WRITTEN),
        "name: ordinary words": ordinary,
        "name: an ordinary word, with a capital": ordinary & is_word & ~is_lower_ & ~is_judged,
        "name: generic": key.is_in(list(GENERIC)) & ~is_lower_,
        "name: an alias in lower case": is_lower_ & ~is_label,
        "name: in lower case, for a name": is_lower_ & is_judged & flagged(SURE),
        "name: the article has another of its names": (
            (is_label | is_alone).sum().over("article", "entry") > (is_label | is_alone)
        ),
    }


def _entry_measures() -> dict[str, pl.Expr]:
    kind, judged = pl.col("kind"), pl.col("judged")
    prominence = pl.col("prominence").clip(0).fill_null(0).log1p()
    is_told = (kind != "") & (judged != UNJUDGED)
    behind = prominence.max().over("row") - prominence
    runner_up = prominence.top_k(2).min().over("row")
    return {
        "prominence: behind the first": behind,
        "prominence: a little behind": behind.clip(upper_bound=1),
        "prominence: ahead of the second": (prominence - runner_up).clip(0, 3),
        "kind: as judged": is_told & (kind == judged),
        "kind: not as judged": is_told & (kind != judged),
        "kind: a place, for a person": (pl.col("place") >= 0) & (judged == PERSON),
        "kind: no person, after a title": flagged(TITLED) & (kind != "") & (kind != PERSON),
    }


def _wording_measures() -> dict[str, pl.Expr]:
    is_found, is_place = pl.col("judged") == UNJUDGED, pl.col("place") >= 0
    is_after_the = pl.col("before").str.contains(r"\b[Tt]he$")
    is_before_capital = pl.col("after").str.contains(r"^-?[A-Z]")
    return {
        "wording: only the list makes it a name": is_found & ~flagged(LOWER_CASE),
        "wording: the same, after a capital": is_found & (pl.col("lead") != "  ") & ~is_after_the,
        "wording: a place, inside a title": is_place & is_after_the & is_before_capital,
        "wording: a place, in sport": is_place & flagged(SPORTING),
    }


def _date_measures() -> dict[str, pl.Expr]:
    year = pl.col("published").dt.year()
    named = pl.col("rest").str.extract(r" (1[6-9]\d\d|20\d\d) ").cast(pl.Int64)
    ended = pl.coalesce(pl.col("end_date").dt.year(), named)
    return {
        "date: not yet begun": pl.coalesce(pl.col("start_date").dt.year(), named - 1) > year,
        "date: years since it ended": (year - ended).clip(0).log1p(),
        "date: of this year": named == year,
    }
