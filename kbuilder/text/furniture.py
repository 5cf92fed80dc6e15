"""The parts of an article that are about the article: datelines, bylines, credits, its outlet."""

import re
from functools import lru_cache

from kbuilder.text.folding import CAPITAL, name_key

_NAME = rf"{CAPITAL}[\w.'’-]*"
_PLACE = rf"{CAPITAL}{{2}}[A-ZÀ-Þ.'’/ -]{{1,30}}(?:, ?{_NAME}(?: {_NAME}){{0,2}})?"
_DAY = r"(?:,? [A-Z][a-z]{2,8}\.? \d{1,2}(?:, \d{4})?)?"
_AGENCY = r"\([A-Z][\w .&/-]{1,30}\)"
_DASH = r"(?:[—–]|--?\s|--)"
_OPENING = re.compile(
    rf"^[ \t]*(?:(?:By|BY):? {_NAME}(?:,? (?:and )?{_NAME}){{1,7}}?(?=\s*$|\s*[|,—–]| {_PLACE})"
    rf"[ |,]*)?(?:{_PLACE}{_DAY} ?(?:{_AGENCY} ?{_DASH}?|{_DASH})"
    rf"|(?:{_NAME},? ){{0,4}}{_AGENCY} ?{_DASH}|(?:{_NAME},? ){{1,3}}\([A-Z]{{2,4}}\)(?=[A-Z]))?",
    re.MULTILINE,
)
_OPENING_REACH = 1200
_CREDIT = re.compile(
    r"\((?:(?:Additional r|R)eporting|Writing|Editing|Photo|Image|Courtesy|Credit|Source|AP Photo"
    r"|Getty|Reuters|REUTERS)\b[^()\n]{0,200}\)"
    r"|\n(?:Follow|Contact|Email|Copyright|©|Photo:|Image:|Sources?:|Related:|RELATED|READ|Read"
    r" [Mm]ore|WATCH|CLICK|Click here|Subscribe|Sign up|Write to)[^\n]{0,200}(?=\n|$)"
)
_CONTRIBUTED = re.compile(r" contributed (?:reporting|to this)")
_TITLE_TAIL = re.compile(r" [-–—|] (?=((?:[^\s|–—-]\S* ){0,5}?[^\s|–—-]\S*)(?: [-–—|]|\s*$))")
_SIGNATURE = re.compile(r"(?:[A-Z\d]\w* ){0,3}[A-Z\d]\w*")
_DOMAIN = re.compile(r"\w\.(?:com|org|net|co|news|[a-z]{2})\b")
CALL_SIGN = re.compile(r"[KW](?!WII)[A-Z]{3}(?:-TV|-?\d{1,2})?\b")  # of a US broadcaster

_MEDIA = re.compile(
    r"reuters|associated press|agence france presse|ap|afp|upi|bbc|cnn|npr|pbs|msnbc|cnbc|abc|cbs"
    r"|nbc|cbc|fox|al jazeera|xinhua|tass|itar tass|interfax|ria novosti|yonhap|bloomberg|politico"
    r"|guardian|independent|telegraph|times|post|usa today|voice of america|getty images|getty"
    r"|(?:bbc|cnn|abc|cbs|nbc|fox) .+|daily \w+|\w+ (?:tv|radio)"
    r"|.+ (?:news(?:channel)?(?: ?\d+)?)"
    r"|.+ (?:news agency|times|post|journal|herald|tribune|gazette|telegraph|chronicle)"
)


def without_margins(text: str) -> str:
    """The text with datelines, bylines and credits turned into line breaks of the same length."""
    head, rest = text[:_OPENING_REACH], text[_OPENING_REACH:]
    text = _CREDIT.sub(_blank, _OPENING.sub(_blank, head) + rest)
    if credit := _CONTRIBUTED.search(text):
        end = credit.start()
        start = max(text.rfind("\n", 0, end) + 1, end - 200)
        text = text[:start] + "\n" * (end - start) + text[end:]
    return text


def without_outlet(title: str, source: str) -> str:
    """A headline without the " - Daily Planet | News and Weather" that sites append."""
    for tail in _TITLE_TAIL.finditer(title):
        key = name_key(tail[1])
        first = key.partition(" ")[0]
        named = is_own_outlet(key, source) or is_own_outlet(first, source) or is_outlet(key)
        signed = tail.start() > 25 and _SIGNATURE.fullmatch(title, tail.end())
        if named or signed or _DOMAIN.search(tail[1]) or CALL_SIGN.match(tail[1]):
            return title[: tail.start()]
    return title


@lru_cache(maxsize=1 << 16)
def is_outlet(key: str) -> bool:
    """Whether a name is that of a news agency, or is shaped like that of a newspaper."""
    return _MEDIA.fullmatch(key) is not None


def is_own_outlet(key: str, source: str) -> bool:
    """Whether a name is the article's source, given as a name or as a domain."""
    return key.replace(" ", "") in _own_names(source)


@lru_cache(maxsize=1 << 12)
def _own_names(source: str) -> frozenset[str]:
    labels = source.lower().removeprefix("www.").split(".")
    names = {name_key(name).replace(" ", "") for name in (source, labels[0])}
    return frozenset(
        start + name.removeprefix("the") for name in names if name for start in ("", "the")
    )


def _blank(match: re.Match[str]) -> str:
    return "\n" * len(match[0])
