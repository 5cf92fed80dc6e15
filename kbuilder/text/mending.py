"""Undoing what exports do to text: double encoding, hard wrapping and spaced punctuation.

Most texts need nothing, so each function first asks cheaply whether this one does.
"""

import re
from itertools import pairwise

from kbuilder.text.english import STOP_WORDS
from kbuilder.text.outlets import reads_as_outlet

# How UTF-8 begins when it was read as Windows-1252, Mac Roman, Windows-1251 or a DOS code page
_MISREAD = re.compile(
    r"[\x80-\x9f]|[Â-ðĂ][\xa0-\xbfŒœŠšŸŽžƒˆ˜–—‘-„†-•…‰‹›€™]|Ã |‚Ä|[√¬├][^\0-\x7f]|вЂ|ΓÇ|ÔÇ"
)
_ASCII = bytes(range(128))
_NOT_ASCII = re.compile(r"[^\0-\x7f]+")
# What other encodings' letters turn into in Windows-1252, and no Western language writes
_IMPLAUSIBLE = re.compile(
    r"[a-z][À-ÖØ-ÞŠŽŸŒ]|[A-Za-z][ŠŽŸŒ‚ƒ„†‡ˆ‰˜‹›¡£¤¥¦§¨©ª¬¯±³µ¶¸¹¼½¾¿ì][a-z]|[ÒÔ][A-Z][a-z]"
    r"|øí|\ufffd|[^\0-\x7f\xa0‘’“”…–—•·«»]{4}"
)
_GARBLED = 0.1  # of the runs of characters outside ASCII

_BREAK_IN_A_SENTENCE = re.compile(r"\n(?<=[^.!?\n]\n)(?!\n)")
_BLANK_LINES = re.compile(r"(\n\s*\n)")
_WIDTHS = range(25, 141)
_USUAL_WIDTHS = range(55, 101)  # other lines may as well be headings
_FULL = 0.8  # of the width; lines in a proportional font differ in length
_ENDS_SENTENCE = re.compile(r"[.!?…:。][\"”’')]*$")
_FULL_STOP = re.compile(r"(?<!\.)[.!?][\"”’')]*$")
_BULLET = re.compile(r"[*•–—-]\s|\d\d?[.)]\s")
_SPLIT_WORD = re.compile(r"\w-$")

_SPACED_NUMBER = re.compile(r"(?<=\d) (,(?= \d{3}\b)|[.:](?= \d)) ")
_SPACED_INITIALS = re.compile(r"\b[A-Za-z](?: \. [A-Za-z]\b)+")
_SPACED_MARK = re.compile(
    r" (?=[,.:;!?%)\]])|(?<=[(\[$]) | (?=[、。「」『』（）：！？％・])"
    r"|(?<=[、。「」『』（）：！？％・]) "
)
_SPACED_SLASH = re.compile(r"(?<=\w) / (?=\w)")
_LONGEST_PREFIX = 4  # letters, as in anti-Israel


def without_mojibake(text: str) -> str:
    """With the characters that were meant, where UTF-8 was read as something else.

    >>> without_mojibake("SÃ£o Pauloâ€™s mayor")
    'São Paulo’s mayor'
    """
    if text.isascii():
        return text
    # Dropping the ASCII is ten times quicker than searching it.
    rest = text.encode(errors="replace").translate(None, _ASCII).decode()
    if not (("Ã" in rest or _MISREAD.search(rest)) and _MISREAD.search(text)):
        return text
    from ftfy import fix_encoding  # slow to load, and seldom needed

    return "\n".join(line if line.isascii() else fix_encoding(line) for line in text.split("\n"))


def is_garbled(text: str) -> bool:
    """Whether a text that was read as Windows-1252 is in another encoding.

    >>> is_garbled("Tram derails in ZŸrich"), is_garbled("Señor Müller’s café")
    (True, False)
    """
    text = without_mojibake(text)
    return len(_IMPLAUSIBLE.findall(text)) > _GARBLED * len(_NOT_ASCII.findall(text))


def unwrapped(text: str) -> str:
    """With a line for each paragraph, if its lines were broken at some width."""
    if "\n" not in text or not _BREAK_IN_A_SENTENCE.search(text):
        return text
    pieces = _BLANK_LINES.split(text)
    blocks = [[line.strip() for line in block.split("\n")] for block in pieces[::2]]
    # One block that is surely wrapped tells for the others, which may have only two lines.
    width = max((_width(lines) for lines in blocks if _is_wrapped(lines)), default=0)
    for at, lines in enumerate(blocks):
        if 0 < _width(lines) <= width / _FULL:
            pieces[2 * at] = _joined(lines, width)
    return "".join(pieces)


def _width(lines: list[str]) -> int:
    """A line without a space, such as a link, could not be broken."""
    return max((len(line) for line in lines if " " in line), default=0)


def _is_wrapped(lines: list[str]) -> bool:
    if (width := _width(lines)) not in _WIDTHS:
        return False
    in_sentences = [
        (_is_forced(line, following, width), following[0].islower())
        for line, following in pairwise(lines)
        if line and following and not _ENDS_SENTENCE.search(line[-4:])
    ]
    # The lines of a list have unlike lengths, and the last ends no sentence.
    are_full = bool(in_sentences) and all(is_forced for is_forced, _ in in_sentences)
    is_prose = width in _USUAL_WIDTHS and bool(_FULL_STOP.search(lines[-1][-6:]))
    return any(map(all, in_sentences)) or (are_full and is_prose)


def _joined(lines: list[str], width: int) -> str:
    joined = lines[:1]
    for line, following in pairwise(lines):
        goes_on = following[:1].islower() and not _ENDS_SENTENCE.search(line[-4:])
        space = "" if _SPLIT_WORD.match(line[-2:]) else " "
        joined += [space if goes_on or _is_forced(line, following, width) else "\n", following]
    return "".join(joined)


def _is_forced(line: str, following: str, width: int) -> bool:
    """Whether the next word had no room on this line."""
    needed = len(line) + 1 + len(following.partition(" ")[0])
    room = width if _ENDS_SENTENCE.search(line[-4:]) else _FULL * width
    return needed > room and not _BULLET.match(following)


def unspaced(title: str) -> str:
    """A headline without the spaces that a tokeniser put around its punctuation.

    >>> unspaced("U . S . sends 1 , 800 to Port - au - Prince : why ? - BBC News")
    'U.S. sends 1,800 to Port-au-Prince: why? - BBC News'
    """
    title = _SPACED_INITIALS.sub(lambda found: found[0].replace(" ", ""), title)
    title = _SPACED_SLASH.sub("/", _SPACED_MARK.sub("", _SPACED_NUMBER.sub(r"\1", title)))
    pieces = title.split(" - ")
    joined = pieces[:1]
    for before, after in pairwise(pieces):
        joined += ["-" if _is_hyphen(before, after) else " - ", after]
    return "".join(joined)


def _is_hyphen(before: str, after: str) -> bool:
    """A dash and a hyphen come out alike. What follows a dash is a clause or an outlet."""
    left, right = before.rpartition(" ")[2], after.partition(" ")[0]
    if not (left.rstrip(".")[-1:].isalnum() and right[:1].isalnum()):
        return False
    if not right[0].isupper():
        return True
    opens_clause = right.istitle() and right.lower() in STOP_WORDS and " " in after
    ends_clause = left.islower() and len(left) > _LONGEST_PREFIX
    ending = after.partition(" | ")[0]
    is_name = not any(word.islower() and word not in STOP_WORDS for word in ending.split())
    return not (opens_clause or ends_clause or (is_name and reads_as_outlet(ending)))
