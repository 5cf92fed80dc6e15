"""The tagger behind the store's memory of its verdicts, so that nothing is tagged twice."""

import hashlib
from collections.abc import Callable, Sequence
from itertools import islice

import polars as pl

from kbuilder.annotate.tagger.model import Context, Tagger, Verdict
from kbuilder.entities.kinds import Tag
from kbuilder.progress import stage
from kbuilder.store import Store
from kbuilder.store.schema.entities import VERDICT

_CHUNK = 2_000


def remembering(
    store: Store, tagger: Tagger, keep: Callable[[pl.DataFrame], None], asked: set[str]
) -> Tag:
    """A way to tag that looks in the store first, and gives new VERDICT rows to `keep`.

    The id of every verdict that it gives is added to `asked`.
    """

    def tag(contexts: Sequence[Context]) -> list[Verdict]:
        ids = [verdict_id(tagger, context) for context in contexts]
        asked.update(ids)
        known: dict[str, Verdict] = dict(store.read(VERDICT, where={"id": ids}).rows())
        new = {id_: context for id_, context in zip(ids, contexts, strict=True) if id_ not in known}
        if new:
            with stage("Tagging names", len(new)) as advance:
                tagged = zip(new, tagger.tag(list(new.values())), strict=True)
                while chunk := dict(islice(tagged, _CHUNK)):
                    keep(VERDICT.frame({"id": id_, "percentages": v} for id_, v in chunk.items()))
                    known |= chunk
                    advance(len(chunk))
        return [known[id_] for id_ in ids]

    return tag


def verdict_id(tagger: Tagger, context: Context) -> str:
    text = "\n".join((tagger.digest, *context))
    return hashlib.blake2b(text.encode(), digest_size=10).hexdigest()
