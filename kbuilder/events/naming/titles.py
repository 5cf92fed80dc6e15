"""Turn a headline, or a lead sentence, into the name of an event."""

import re
from collections import Counter
from collections.abc import Collection, Iterable

from kbuilder.text.lead import shortened

LONG_NAME = 160
LONGEST_NAME = 240
# An ending that this many different headlines share is their outlet's name.
SHARED_ENDING = 3

_BAR = re.compile(r"\|| [«»•·] | :: ")
_DASH = re.compile(r"( [-–—] | -- )")
_OUTLET = re.compile(
    r"\b(?:News\w*|Times|Post|Herald|Tribune|Journal|Gazette|Daily|Chronicle|Observer|Magazine"
    r"|Online|Radio|TV|Reuters|Press|Weather|[KW][A-Z]{3}\d*|(?:ABC|BBC|CBS|CNN|FOX|NBC|NPR)\w*)\b"
    r"|\w\.(?:com|org|net|co)\b"
)
# "Report:" is not among these, for without it a rumour would read as a fact.
_LABEL = (
    r"(?:breaking(?: news)?|(?:live )?update[ds]?(?: ?\d+)?|exclusive|watch(?: live)?|live|just in"
    r"|video|photos?|pictures|in pictures|listen|read|opinion|analysis|editorial|column|explainer"
    r"|developing|alert|urgent|corrected|refile|wrapup ?\d*|factbox|the latest)"
)
_LABELS_BEFORE = re.compile(rf"(?i)^(?:{_LABEL}(?:: ?| [-–—] |(?<=\d)-)|[(\[]{_LABEL}[)\]]:? )+")
_LABEL_AFTER = re.compile(rf"(?i)(?: [(\[]{_LABEL}[)\]]|(?::| [-–—]) {_LABEL})$")
_NOT_A_STATEMENT = re.compile(
    r"(?i)\?|^[\"“]|^(?:how|why|what|who|when|where|here|this|these)\b"
    r"|^\d+ (?:things|takeaways|ways)"
    r"|\b(?:you|your|we|my|opinion|editorial|live updates|what to know|as it happened)\b"
)
_CLAUSE_END = re.compile(
    r"; |, (?=(?:which|while|with|after|as|but|thereby|the most|\w+ing) )"
    r"| (?=(?:after|amid|following|due to|in response to|in order to) )"
)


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
    # The first that is long enough for a statement, or else the longest
    return max(names, key=lambda name: min(_size(name), 1 if _is_outlet(name) else 4))


def name_from_lead(lead: str) -> str:
    """A lead sentence, cut after a whole clause if it is long."""
    if len(lead) > LONG_NAME:
        ends = [end.start() for end in _CLAUSE_END.finditer(lead, 50, LONGEST_NAME)]
        if ends:
            lead = lead[: max((end for end in ends if end <= LONG_NAME), default=ends[0])]
    return re.sub(r"(?<!\.\w)(?<!\.)[.,]$", "", shortened(lead, LONGEST_NAME))


def fitness(headline: str) -> float:
    """From 0 to 1: how well a headline's form suits a name, which states what happened."""
    is_cut = "..." in headline or "…" in headline
    is_vague = _size(headline) < 4 or _NOT_A_STATEMENT.search(headline) is not None
    return (0.5 if is_cut else 1) * (0.6 if is_vague or len(headline) > LONG_NAME else 1)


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
    if colon and _is_source(label, source):
        name = rest
    name = _LABEL_AFTER.sub("", _LABELS_BEFORE.sub("", name)).strip(" -–—:,")
    if _letters(name) in ("", "untitled") or _is_source(name, source):
        return ""
    if not title.startswith(name) and name.partition(" ")[0].islower():
        name = name[0].upper() + name[1:]
    return shortened(name, LONGEST_NAME)


def _is_outlet_before(piece: str, following: str, source: str) -> bool:
    is_outlet = _is_source(piece, source) or (_is_outlet(piece) and _size(piece) <= 4)
    return is_outlet and len(following) > len(piece) and not _is_outlet(following)


def _is_outlet_after(head: str, piece: str, source: str, endings: Collection[str]) -> bool:
    if _is_source(piece.partition(": ")[0], source) or _is_outlet(piece.partition(": ")[0]):
        return True
    is_score = head[-1:].isdigit() and piece[:1].isdigit()
    return piece in endings and _size(head) >= 3 and not is_score


def _is_outlet(text: str) -> bool:
    lower_case = sum(word.islower() and "." not in word for word in text.split())
    is_headline = _size(text) > 5 and not re.search(r"News|[Ww]eather|\.com", text)
    return lower_case * 3 <= _size(text) and not is_headline and _OUTLET.search(text) is not None


def _is_source(text: str, source: str) -> bool:
    """Whether the text is the outlet's name, which the source may give as a host name."""
    host = re.sub(r"^www\.|(?:\.(?:com?|org|net))?\.[a-z]{2,4}$", "", source.lower())
    text = _letters(text).removeprefix("the")
    return bool(text) and text in (_letters(name).removeprefix("the") for name in (source, host))


def _size(text: str) -> int:
    return len(text.split())


def _letters(text: str) -> str:
    return "".join(filter(str.isalnum, text.lower()))
