"""The opening sentences of an article, told apart from datelines, bylines and captions."""

import re
from collections.abc import Iterable, Iterator
from itertools import chain, pairwise

from kbuilder.text.furniture import opening_length
from kbuilder.text.patterns import any_of, not_after
from kbuilder.text.sentences import split_sentences

OPENING_CHARACTERS = 2000
LONGEST_SENTENCE = 500
SHORTEST_SENTENCE_WORDS = 4

_ENDED = re.compile(r"[.!?…。][\"”’')]?$")
_UNFINISHED = (",", " on", " in", " of", " the", " a", " to", " and", " at", " by")
_LOWER_WORD = re.compile(r" [^\WA-Z\d]")

_FURNITURE_START = re.compile(
    r"(?:By|BY):? [A-Z]\S+ [A-Z]\S+(?:$|,? [A-Z|]| and )"
    r"|(?:We|You)\b.{0,80}\b(?:your?|this article)\b"
    r"|\W*(?i:(?:last |first )?(?:posted|updated|published|modified)"
    r"(?::| at| on| by| \w+\.? \d| \d)"
    r"|(?:file|photos?|image|video|watch|related|read more|editor.s note|copyright)\s*[:\d|(–—-]"
    r"|story highlights|advertisement|sign up|subscribe|click here|follow us|share this"
    r"|this (?:video|article|story|content)\b)"
)
_FURNITURE = re.compile(
    r"\((?i:photo|image|source|credit|courtesy|file)|"
    + any_of(
        *("Getty", "AP Photo", "File Photo", "Staff Photo", "Photo:", "Photo by", "Photo taken"),
        *("file photo", "Caption", "©", "REUTERS/", "JavaScript", "Javascript", "uses cookies"),
        *("your browser", "your inbox", "your email", "your e-mail", "email notifications"),
        *("not be loaded", "| "),
    )
)
# A caption is in the present tense, and ends with a full date.
_CAPTION_END = re.compile(r"[A-Z][a-z]+\.? \d\d?, \d{4}(?:, in [A-Z][\w .]+)?\.$")
_PAST_FORM = (
    r"(?:[a-z]{4,}+(?<=ed)|was|were|had|said|told|took|won|lost|hit|struck|shot|met|began"
    r"|broke|fell|rose|came|went|made|gave|left|held|found|sank|shook|beat|spent|sent|became|saw"
    r"|ran|flew|led|swept|tore|blew|did)\b"
)
_NO_ARTICLE = not_after(("the", "a", "an", "its", "his", "their", "be"), " ")
PAST_VERB = re.compile(rf" (?={_PAST_FORM}){_NO_ARTICLE}\w++")
_NOT_A_CAPTION = re.compile(rf"{PAST_VERB.pattern}| (?:will|has|have|is to) ")


Opening = Iterable[tuple[str, bool]]  # sentences, each with whether it is prose


def read_lead(text: str, opening: Opening | None = None) -> str:
    """The first real sentence, or failing that the first words. `opening` spares finding it again.

    >>> read_lead("By Ann Lee\\nLIMA, Peru (AP) — A quake hit Peru at 3 a.m. Monday. None died.")
    'A quake hit Peru at 3 a.m. Monday.'
    """
    first = ""
    for sentence, is_prose in opening or opening_sentences(text):
        if is_prose:
            return sentence
        first = first or sentence
    return first


def opening_sentences(text: str) -> Iterator[tuple[str, bool]]:
    """Yield each sentence of the opening, and whether it is prose and not page furniture."""
    paragraphs = _unwrapped(text.lstrip()[:OPENING_CHARACTERS].splitlines())
    for paragraph, following in pairwise(chain(paragraphs, [""])):
        sentences = split_sentences(paragraph[opening_length(paragraph) :])
        # A credit after one or two sentences makes them a caption.
        is_short = 1 < len(sentences) <= 3 and len(sentences[-1]) < 80
        is_caption = is_short and _FURNITURE.search(sentences[-1]) is not None
        for sentence in sentences:
            is_whole = not following or _ENDED.search(sentence[-2:]) is not None
            is_prose = is_whole and not is_caption and _reads_as_prose(sentence)
            yield shortened(sentence, LONGEST_SENTENCE), is_prose


def sentence_at(text: str, position: int) -> str:
    """The one that holds this character, or as much of it as is near.

    >>> sentence_at("Quake\\nIt was felt in Lima. Peru declared an emergency. None died.", 28)
    'Peru declared an emergency.'
    """
    start = max(text.rfind("\n", 0, position) + 1, position - LONGEST_SENTENCE)
    paragraph = text[start : position + LONGEST_SENTENCE].partition("\n")[0]
    end = 0
    for sentence in split_sentences(paragraph):
        end = paragraph.index(sentence, end) + len(sentence)
        if start + end > position:
            return shortened(" ".join(sentence.split()), LONGEST_SENTENCE)
    return ""


def shortened(text: str, limit: int) -> str:
    """Cut between words, so that at most `limit` characters remain."""
    if len(text) <= limit:
        return text
    return text[: limit - 1].rsplit(" ", 1)[0].rstrip(",;: ") + "…"


def _unwrapped(lines: list[str]) -> Iterator[str]:
    """Join lines that were broken in mid-sentence, as in plain-text files."""
    paragraph = previous = ""
    for line in lines:
        if "  " in (line := line.strip()) or not line.isprintable():
            line = " ".join(line.split())
        if line and paragraph and _runs_on(previous, line):
            paragraph += " " + line
        else:
            if paragraph:
                yield paragraph
            paragraph = line
        previous = line
    if paragraph:
        yield paragraph


def _runs_on(line: str, following: str) -> bool:
    if following[0].islower() or line.endswith(_UNFINISHED):
        return True
    is_full_width = 60 <= len(line) <= 80 and len(following) <= 80
    return is_full_width and not _ENDED.search(line[-2:]) and _reads_as_prose(line)


def _reads_as_prose(sentence: str) -> bool:
    words = sentence.count(" ") + 1
    needed = (words + 3) // 4  # in lower case. `subn` stops counting when it has enough.
    return (
        words >= SHORTEST_SENTENCE_WORDS
        and _LOWER_WORD.subn("", sentence, needed)[1] == needed
        and not (_FURNITURE_START.match(sentence) or _FURNITURE.search(sentence))
        and not (_CAPTION_END.search(sentence[-32:]) and not _NOT_A_CAPTION.search(sentence))
    )
