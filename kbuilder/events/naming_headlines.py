"""Turn a headline, or a lead sentence, into the name of an event."""

import re
from collections import Counter
from collections.abc import Collection, Iterable

from kbuilder.annotate.lead import shortened

LONGEST_NAME = 160
# An ending that this many different headlines share is their outlet's name.
SHARED_ENDING = 3

_SEPARATOR = re.compile(r"( ?\| ?| [«»•·] | :: | [-–—] | -- )")
_OUTLET = re.compile(
    r"\b(?:News\w*|Times|Post|Herald|Tribune|Journal|Gazette|Daily|Chronicle|Observer|Magazine"
    r"|Online|Radio|TV|Reuters|Press|Weather|[KW][A-Z]{3}\d*|(?:ABC|BBC|CBS|CNN|FOX|NBC|NPR)\w*)\b"
    r"|\w\.(?:com|org|net|co)\b"
)
_LABEL = (
    r"breaking(?: news)?|(?:live )?update[ds]?(?: ?\d+)?|exclusive|watch(?: live)?|live|just in"
    r"|video|photos?|pictures|in pictures|listen|read|opinion|analysis|editorial|column|explainer"
    r"|developing|alert|urgent|corrected|refile|wrapup ?\d*|factbox|the latest|reports?"
)
_LABEL_BEFORE = re.compile(
    rf"(?i)^(?:(?:{_LABEL})(?: ?[:|] ?| [-–—] |(?<=\d)-)|[(\[](?:{_LABEL})[)\]]:? )+"
)
_LABEL_AFTER = re.compile(rf"(?i)(?: [(\[](?:{_LABEL})[)\]]|(?::| [-–—|]) (?:{_LABEL}))+$")
_NOT_A_STATEMENT = re.compile(
    r"(?i)\?|^(?:how|why|what|who|when|where|here|this|these|\d+ (?:things|takeaways|ways))\b"
    r"|\b(?:you|your|we|my|live updates|what to know|as it happened)\b"
)
_CLAUSE_END = re.compile(
    r"[;:] |, (?=which|while|with|after|according|as |but|and the|\w+ing )| (?=after|amid|following) ?"
)


def shared_endings(titles: Iterable[str]) -> set[str]:
    """The parts after a dash or bar that recur in different headlines."""
    pieces = (_SEPARATOR.split(title)[2::2] for title in set(titles))
    counts = Counter(piece for own in pieces for piece in set(own))
    return {piece for piece, count in counts.items() if count >= SHARED_ENDING}


def clean_headline(title: str, source: str, endings: Collection[str] = ()) -> str:
    """A headline without its outlet's name and labels. Empty if nothing else is in it.

    >>> clean_headline("BREAKING: Quake hits Haiti - BBC News", "bbc.co.uk")
    'Quake hits Haiti'
    """
    title = _LABEL_BEFORE.sub("", " ".join(title.split()))
    pieces = _SEPARATOR.split(title)  # texts at even places, separators between them
    while len(pieces) > 1 and _is_outlet_before(pieces, source):
        pieces = pieces[2:]
    for place in range(2, len(pieces), 2):
        head = "".join(pieces[: place - 1])
        if _is_outlet_after(head, pieces[place - 1], pieces[place], source, endings):
            pieces = [head]
            break
    title = "".join(pieces)
    label, colon, rest = title.partition(": ")
    if colon and _is_source(label, source):
        title = rest
    title = _LABEL_AFTER.sub("", _LABEL_BEFORE.sub("", title)).strip(" |-–—:")
    is_empty = _letters(title) in ("", "untitled", _letters(source))
    return "" if is_empty else shortened(title, LONGEST_NAME)


def name_from_lead(lead: str) -> str:
    """A lead sentence, cut after a whole clause if it is long."""
    lead = " ".join(lead.split())
    if len(lead) > LONGEST_NAME:
        ends = [end.start() for end in _CLAUSE_END.finditer(lead, 50, LONGEST_NAME)]
        lead = lead[: ends[-1]].rstrip(",") if ends else shortened(lead, LONGEST_NAME)
    return re.sub(r"(?<!\.\w)(?<!\.)\.$", "", lead)


def fitness(name: str) -> float:
    """From 0 to 1: how well a headline's form suits a name, which states what happened."""
    is_cut = name.endswith(("...", "…"))
    is_vague = name.count(" ") < 3 or _NOT_A_STATEMENT.search(name) is not None
    return (0.5 if is_cut else 1) * (0.6 if is_vague else 1)


def _is_outlet_before(pieces: list[str], source: str) -> bool:
    first, separator, second = pieces[:3]
    is_section = not _is_dash(separator) and first.count(" ") < 3 < second.count(" ")
    return is_section or (_is_source(first, source) and len(second) > len(first))


def _is_outlet_after(
    head: str, separator: str, piece: str, source: str, endings: Collection[str]
) -> bool:
    if not _is_dash(separator) or _is_source(piece, source):
        return True
    if head[-1:].isdigit() and piece[:1].isdigit() and not _OUTLET.search(piece):
        return False  # a score or a range
    words = piece.split()
    is_name = sum(word[0].islower() for word in words) * 3 <= len(words) or len(words) == 1
    if is_name and _OUTLET.search(piece):
        return True
    is_whole = head.count(" ") >= 3
    # "talks between India - Pakistan" is one phrase
    stands_apart = separator == " - " and len(words) <= 3 and head.rsplit(" ", 1)[-1].islower()
    return is_whole and (piece in endings or (is_name and stands_apart and piece[0].isupper()))


def _is_dash(separator: str) -> bool:
    return separator.strip() in ("-", "–", "—", "--")


def _is_source(text: str, source: str) -> bool:
    """Whether the text is the outlet's name, which the source may give as a host name."""
    host = re.sub(r"^www\.|(?:\.(?:com?|org|net))?\.[a-z]{2,4}$", "", source.lower())
    text = _letters(text).removeprefix("the")
    return bool(text) and text in (_letters(name).removeprefix("the") for name in (source, host))


def _letters(text: str) -> str:
    return "".join(filter(str.isalnum, text.lower()))
