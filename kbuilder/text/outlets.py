"""The names of news outlets, and headlines without them or their labels."""

import re
from collections import Counter
from collections.abc import Collection, Iterable
from functools import lru_cache

from kbuilder.text.folding import name_key
from kbuilder.text.lead import shortened

LONGEST_NAME = 240
# An ending that this many different headlines share is their outlet's name.
SHARED_ENDING = 3

_BAR = re.compile(r"\|| [«»•·] | :: ")
_DASH = re.compile(r"( [-–—] | -- )")
_OUTLET = re.compile(
    r"\b(?:News\w*|Times|Post|Herald|Tribune|Journal|Gazette|Daily|Chronicle|Observer|Magazine"
    r"|Online|Radio|TV|Reuters|Press|Weather|[KW][A-Z]{3}(?:\d+|-TV)|(?:ABC|BBC|CBS|CNN|FOX|NBC|NPR)\w*)\b"
    r"|\w\.(?:com|org|net|co|news)\b"
)
# "Report:" is not among these, for without it a rumour would read as a fact.
_LABEL = (
    r"(?:breaking(?: news)?|(?:live )?update[ds]?(?: ?\d+)?|exclusive|watch(?: live)?|live|just in"
    r"|video|photos?|pictures|in pictures|listen|read|opinion|analysis|editorial|column|explainer"
    r"|developing|alert|urgent|corrected|refile|wrapup ?\d*|factbox|the latest)"
)
_LABELS_BEFORE = re.compile(rf"(?i)^(?:{_LABEL}(?:: ?| [-–—] |(?<=\d)-)|[(\[]{_LABEL}[)\]]:? )+")
_LABEL_AFTER = re.compile(rf"(?i)(?: [(\[]{_LABEL}[)\]]|(?::| [-–—]) {_LABEL})$")
_MEDIA = re.compile(
    r"reuters|associated press|agence france presse|ap|afp|upi|bbc|cnn|npr|pbs|msnbc|cnbc|abc|cbs"
    r"|nbc|cbc|fox|al jazeera|xinhua|tass|itar tass|interfax|ria novosti|yonhap|bloomberg|politico"
    r"|guardian|independent|telegraph|times|post|usa today|voice of america|getty images|getty"
    r"|(?:bbc|cnn|abc|cbs|nbc|fox) .+|daily \w+|\w+ (?:tv|radio)"
    r"|.+ (?:news(?:channel)?(?: ?\d+)?)"
    r"|.+ (?:news agency|times|post|journal|herald|tribune|gazette|telegraph|chronicle)"
)


@lru_cache(maxsize=1 << 16)
def is_outlet(key: str) -> bool:
    """Whether a name is that of a news agency, or is shaped like that of a newspaper."""
    return _MEDIA.fullmatch(key) is not None


def is_own_outlet(key: str, source: str) -> bool:
    """Whether a name is the article's source, given as a name or as a domain."""
    return key.replace(" ", "") in own_names(source)


@lru_cache(maxsize=1 << 12)
def own_names(source: str) -> frozenset[str]:
    """The keys, without spaces, by which a source may call itself."""
    host = re.sub(r"^www\.|(?:\.(?:com?|org|net))?\.[a-z]{2,4}$", "", source.lower())
    names = {name_key(name).replace(" ", "") for name in (source, host, host.partition(".")[0])}
    return frozenset(
        start + name.removeprefix("the") for name in names if name for start in ("", "the")
    )


def own_headline(title: str, source: str) -> str:
    """The title up to the end of `clean_headline`, and blank before that, so that offsets hold."""
    headline = clean_headline(title, source)
    start = title.find(headline[1:], 1) - 1  # its first letter may have been made a capital
    if not headline or start < 0:
        return title * bool(headline)
    return " " * start + title[start : start + len(headline)]


def without_outlet(title: str, outlet: str) -> str:
    """A headline without the outlet's name that an aggregator put after it.

    >>> without_outlet("Ferry sinks - The Courier - Tarvik", "The Courier - Tarvik")
    'Ferry sinks'
    """
    for dash in (" - ", " – ", " — ", " | "):
        title = title.removesuffix(dash + outlet) if outlet else title
    # It may be spelled otherwise, and the headline may have had it already.
    pieces = _DASH.split(title)
    while len(pieces) > 1 and (
        is_own_outlet(name_key(pieces[-1]), outlet) or reads_as_outlet(pieces[-1])
    ):
        del pieces[-2:]
    return "".join(pieces)


def shared_endings(titles: Iterable[str]) -> set[str]:
    """The names after a dash that recur in different headlines."""
    endings = (set(_DASH.split(title)[2::2]) for title in set(titles))
    counts = Counter(ending for own in endings for ending in own if not ending.islower())
    return {ending for ending, count in counts.items() if count >= SHARED_ENDING}


def clean_headline(title: str, source: str, endings: Collection[str] = ()) -> str:
    """A headline without its outlet's name and labels. Empty if nothing else is in it.

    >>> clean_headline("BREAKING: Quake hits Haiti - BBC News", "bbc.co.uk")
    'Quake hits Haiti'
    """
    sections = _BAR.split(title[: 4 * LONGEST_NAME])
    names = [_clean_section(" ".join(section.split()), source, endings) for section in sections]
    if len(names) == 1:
        return names[0]
    # The first that is long enough for a statement, or else the longest
    return max(names, key=lambda name: min(_size(name), 1 if reads_as_outlet(name) else 4))


def _clean_section(title: str, source: str, endings: Collection[str]) -> str:
    pieces = _DASH.split(_LABELS_BEFORE.sub("", title))  # texts, with the dashes between them
    while len(pieces) > 1 and _is_outlet_before(pieces[0], pieces[2], source):
        pieces = pieces[2:]
    for place in range(2, len(pieces), 2):
        if _is_outlet_after("".join(pieces[: place - 1]), pieces[place], source, endings):
            pieces = pieces[: place - 1]
            break
    name = "".join(pieces)
    label, colon, rest = name.partition(": ")
    if colon and is_own_outlet(name_key(label), source):
        name = rest
    name = _LABEL_AFTER.sub("", _LABELS_BEFORE.sub("", name)).strip(" -–—:,")
    letters = _letters(name)
    is_short = len(letters) < 2 * len(source) + 20  # a whole headline's key is slow to make
    if letters in ("", "untitled") or (is_short and is_own_outlet(name_key(name), source)):
        return ""
    if not title.startswith(name) and name.partition(" ")[0].islower():
        name = name[0].upper() + name[1:]
    return shortened(name, LONGEST_NAME)


def _is_outlet_before(piece: str, following: str, source: str) -> bool:
    is_outlet = is_own_outlet(name_key(piece), source) or (
        reads_as_outlet(piece) and _size(piece) <= 4
    )
    return is_outlet and len(following) > len(piece) and not reads_as_outlet(following)


def _is_outlet_after(head: str, piece: str, source: str, endings: Collection[str]) -> bool:
    if is_own_outlet(name_key(piece.partition(": ")[0]), source) or reads_as_outlet(
        piece.partition(": ")[0]
    ):
        return True
    is_score = head[-1:].isdigit() and piece[:1].isdigit()
    return piece in endings and _size(head) >= 3 and not is_score


def reads_as_outlet(text: str) -> bool:
    lower_case = sum(word.islower() and "." not in word for word in text.split())
    is_headline = _size(text) > 5 and not re.search(r"News|[Ww]eather|\.com", text)
    is_named = _OUTLET.search(text) is not None or is_outlet(name_key(text))
    return lower_case * 3 <= _size(text) and not is_headline and is_named


def _size(text: str) -> int:
    return len(text.split())


def _letters(text: str) -> str:
    return "".join(filter(str.isalnum, text.lower()))
