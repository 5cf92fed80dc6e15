"""Linking: from the names spotted in articles to entities and their mentions.

A census finds the names that matter, the lexicon says what each usually stands for, each article
resolves its own names, the linker chooses among the places and listed entities that have them, and
the user's edits have the last word. Each of these is a pass over batches that wait on disk, so
memory holds only tables of distinct names.
"""

from collections.abc import Callable, Collection, Iterable, Iterator
from itertools import starmap
from typing import NamedTuple

import polars as pl

from kbuilder.core.frames import Tally, each, rows_with
from kbuilder.core.spill import Spill
from kbuilder.core.workers import distributed, in_threads
from kbuilder.entities.census import Uses, uses_in
from kbuilder.entities.entity import as_lexicon, as_meanings
from kbuilder.entities.gazetteer import gazetteer
from kbuilder.entities.kinds import Tag
from kbuilder.entities.lexicon import make_lexicon, overlaid
from kbuilder.entities.linker.entries import Placed, choose_entries
from kbuilder.entities.linker.names import Batch, read_names
from kbuilder.entities.linker.outcome import Choices, Outcome, chosen_in, listed_entities
from kbuilder.entities.linker.outlets import outlet_of, summed
from kbuilder.entities.linker.rounds import Begun, begin, finish
from kbuilder.entities.listed import Lists
from kbuilder.entities.overrides import Overrides
from kbuilder.entities.phrases import with_phrases
from kbuilder.entities.places import places
from kbuilder.entities.spot_tables import Spotted, spot_table, with_guesses, with_headlines
from kbuilder.entities.tagger.model import Context
from kbuilder.system import release_freed_memory


class Settled(NamedTuple):
    """What the articles that were linked before have shown."""

    meanings: Callable[[pl.Series], pl.DataFrame]  # the lexicon of these keys
    usage: pl.DataFrame  # of the outlets


class Links(NamedTuple):
    lexicon: pl.DataFrame  # before the linker, lists and edits
    usage: pl.DataFrame  # of the outlets
    outcome: Outcome


class Linker:
    def __init__(
        self,
        common: Collection[str],
        tag: Tag,
        overrides: Overrides,
        lists: Lists | None = None,
        settled: Settled | None = None,
    ) -> None:
        self._common, self._tag, self._overrides = common, tag, overrides
        self._lists, self._settled = lists, settled
        self._edited = pl.Series("key", list(overrides.keys()), pl.String)
        self._articles: Spill[pl.DataFrame] = Spill()
        self._spotted: Spill[Spotted] = Spill()

    def link(self, batches: Iterable[pl.DataFrame], count: int, corpus_size: int) -> Links:
        """Link `count` articles, in one or more frames[id, source, names, phrases].

        Lists also need `published` and `words`.
        """
        lexicon, listed = self._lexicon(batches, count, corpus_size)
        release_freed_memory()
        placed, usage = self._placed(overlaid(lexicon, listed) if listed.height else lexicon)
        entries, chosen = choose_entries(placed, lexicon, self._lists)
        edited, listed = as_meanings(rows_with(self._edited, lexicon)), listed_entities(entries)
        watched = self._overrides.identities_now(edited).values()
        choices = Choices(starmap(chosen_in, chosen), watched)
        heirs = {} if self._settled else self._overrides.heirs_among(choices.heirs(listed), edited)
        lexicon = overlaid(lexicon, as_lexicon(heirs)) if heirs else lexicon
        self._overrides.prepare(edited | heirs)
        release_freed_memory()
        return Links(lexicon, usage, choices.outcome(listed, self._overrides))

    def _lexicon(
        self, batches: Iterable[pl.DataFrame], count: int, corpus_size: int
    ) -> tuple[pl.DataFrame, pl.DataFrame]:
        """That of the articles, and that of the listed names which mean nothing without a list."""
        gazetteer(), places()  # before the threads would each load them
        uses, called = Uses(count), Tally("key")
        known = [self._settled.meanings(self._edited)] if self._settled else []
        for articles, spotted, counted in distributed(_spotted, zip(batches), in_threads):
            self._articles.append(articles)
            self._spotted.append(spotted)
            uses.add(counted)
            if self._settled:
                known.append(self._settled.meanings(pl.concat([spotted.keys(), counted["key"]])))
            if self._lists:
                called.add(
                    self._lists.among(pl.concat([spotted.keys(), counted["key"]])).to_frame()
                )
        settled, wanted = overlaid(*known), self._edited
        if self._lists:
            wanted = pl.concat([wanted, self._lists.without_kind(called.total()["key"])])
        census = uses.census(pl.concat([wanted, settled["key"]]), corpus_size)
        del uses
        lexicon = make_lexicon(census, settled, self._common, self._tag)
        listed = self._lists.meanings(called.total()["key"], lexicon) if self._lists else overlaid()
        return lexicon, listed

    def _placed(self, lexicon: pl.DataFrame) -> tuple[Iterator[Placed], pl.DataFrame]:
        """Each batch with its articles and its places, and the outlets' usage."""
        pinned = as_lexicon(self._overrides.prepare(as_meanings(rows_with(self._edited, lexicon))))
        tasks = (
            (articles, one, overlaid(rows_with(one.keys(), lexicon), pinned), self._common)
            for articles, one in zip(self._articles, self._spotted, strict=True)
        )
        begun, usages = Spill[tuple[Batch, Begun]](), Tally("outlet", "place")
        usages.add(self._settled.usage if self._settled else summed([]))
        for batch, own, usage in distributed(_begun, tasks, in_threads):
            begun.append((batch, own))
            usages.add(usage)
        self._spotted, usage = Spill(), summed([usages.total()])
        last = (
            (articles, *own, usage.filter(pl.col("outlet").is_in(articles["outlet"].implode())))
            for articles, own in zip(self._articles, begun, strict=True)
        )
        return distributed(_finished, last, in_threads), usage


def contexts_in(articles: pl.Series) -> set[Context]:
    """All that linking may show the tagger of these articles' encoded names."""
    spots = with_guesses(spot_table(articles))
    return set(map(Context._make, spots["before", "spelling", "after"].rows()))


def spots_to_link(articles: pl.DataFrame, spots: pl.DataFrame | None = None) -> Spotted:
    """Of a frame[names, phrases]. `spots` is the table of the names alone."""
    if spots is None or (articles["phrases"] != "").any():
        spots = spot_table(with_phrases(articles))
    return with_headlines(spots)


def _spotted(articles: pl.DataFrame) -> tuple[pl.DataFrame, Spotted, pl.DataFrame]:
    spots = spot_table(articles["names"])
    rest = articles.drop("names", "phrases").with_columns(
        outlet=each(articles["source"], outlet_of, pl.Int64)
    )
    return rest, spots_to_link(articles, spots), uses_in(with_guesses(spots))


def _begun(
    articles: pl.DataFrame, spotted: Spotted, lexicon: pl.DataFrame, common: Collection[str]
) -> tuple[Batch, Begun, pl.DataFrame]:
    batch = read_names(spotted, lexicon, common)
    return batch, *begin(batch.names, articles["outlet"].to_numpy())


def _finished(articles: pl.DataFrame, batch: Batch, begun: Begun, usage: pl.DataFrame) -> Placed:
    return articles, batch, finish(begun, articles["outlet"].to_numpy(), usage)
