"""What later formats need of the articles and retractions in an earlier one."""

import polars as pl

from kbuilder.pipeline.articles.identity import identity_row
from kbuilder.sources.articles import PLACEHOLDERS, is_placeholder
from kbuilder.sources.clues import clue
from kbuilder.sources.secrets import without_likely_secrets, without_logins
from kbuilder.sources.versions import Version, digest, fingerprint_of
from kbuilder.store import Store
from kbuilder.store.changes import Changes
from kbuilder.store.schema.articles import ARTICLE, IDENTITY, PENDING, RETRACTED


def stage_from_format_1(store: Store, changes: Changes) -> None:
    """Make articles and their hashes what an ingest of the same rows would make them now."""
    blanks = _placeholder_clues()
    given_ids = dict(store.read(IDENTITY, ["id", "given_id"]).rows())
    for batch in store.scan(ARTICLE):
        changed, identities = [], []
        for old in batch.iter_rows(named=True):
            if (new := _cleaned(old)) != old:
                changed.append(new | {"digest": digest(new)})
            given_id = given_ids.get(new["id"])
            fingerprint = fingerprint_of(new, "").with_id(None if given_id in blanks else given_id)
            identities.append(identity_row(new["id"], fingerprint))
        changes.put(ARTICLE, ARTICLE.frame(changed))
        changes.put(PENDING, PENDING.frame(changed))
        changes.put(IDENTITY, IDENTITY.frame(identities))

    of_articles = store.read(RETRACTED).filter(pl.col("by_headline").is_not_null())
    hashes = pl.col("given_id", "url", "text", "source")
    changes.replace(
        RETRACTED,
        of_articles,
        of_articles.with_columns(pl.when(~hashes.is_in(blanks)).then(hashes)),
    )


def _cleaned(article: Version) -> Version:
    """Without the secrets and the placeholders that format 1 let in."""
    said = {
        column: "" if is_placeholder(article[column]) else article[column]
        for column in ("title", "text", "source", "url")
    }
    if not (said["title"] or said["text"]):  # an article needs one of them
        del said["title"], said["text"]
    links = {"url": without_likely_secrets(said["url"]), "extra": without_logins(article["extra"])}
    return article | said | links


def _placeholder_clues() -> set[int | None]:
    """Their hashes in the usual spellings, for where nothing but a hash was kept."""
    spellings = {case(word) for word in PLACEHOLDERS for case in (str, str.upper, str.title)}
    return {clue(spelling) for spelling in (*spellings, "NaT")}
