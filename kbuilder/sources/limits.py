"""How much input is too much. docs/inputs.md states these."""

from kbuilder.errors import KBuilderError

MEGABYTE = 1_000_000
RECORD_BYTES = 20 * MEGABYTE  # one line, row, page or archive record
ARTICLE_CHARACTERS = 5_000_000  # several long novels
FEED_BYTES = 20 * MEGABYTE
FEED_PAGES = 100  # in one poll
WAIT_SECONDS = 60  # for one source, when its server says that it is busy
EXPORT_BYTES = 100 * MEGABYTE  # an archive's export as one web page
NESTING = 64
EXPANSION = 200  # news text compresses about 3 to 10 times
EXPANSION_FREE_BYTES = 100 * MEGABYTE  # up to here any ratio is accepted
ID_BYTES = 4_000  # Neo4j cannot index keys much longer


def record_too_large(name: str, line: int | None = None) -> KBuilderError:
    place = f"{name}, line {line}" if line else name
    return KBuilderError(
        f"{place}: a record is larger than the limit of {RECORD_BYTES // MEGABYTE} MB. "
        "Remove or shorten it."
    )


def nested_too_deeply(name: str) -> KBuilderError:
    return KBuilderError(
        f"{name} is nested deeper than the limit of {NESTING} levels. Flatten its records."
    )


def check_expansion(name: str, packed: int, unpacked: int) -> None:
    if unpacked > max(EXPANSION_FREE_BYTES, EXPANSION * packed):
        raise KBuilderError(
            f"{name} expands past the decompression limit of {EXPANSION} times its size. "
            "If you trust it, unpack it first."
        )


def declares_entities(name: str) -> KBuilderError:
    return KBuilderError(
        f"{name} declares XML entities, which kbuilder does not resolve. Remove its DOCTYPE."
    )
