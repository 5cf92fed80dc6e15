"""The content words of an article, read once and kept as text.

The encoding has one line for the title and one for each sentence. A word keeps its capital only
in mid-sentence, where that says something about it.
"""

import re
import unicodedata
from functools import lru_cache

STOP_WORDS = frozenset(
    re.findall(
        r"\w+",
        """a about above across after again against ago all almost along already also although
        always am among an and another any anyone anything are aren around as at be because been
        before behind being below between both but by can cannot could couldn did didn do does
        doesn doing don done down during each either else even ever every few for from further get
        gets got had hadn has hasn have haven having he her here hers herself him himself his how
        however if in including into is isn it its itself just least less let like ll many may me
        might more most mr mrs ms much must my myself near neither never no nor not now of off on
        once one only onto or other others our ours out over own per rather re said same say saying
        says several shall she should shouldn since so some someone something still such than that
        the their theirs them themselves then there these they this those though through throughout
        thus to told too toward towards under until up upon us ve very via was wasn we were weren
        what when where whether which while who whom whose why will with within without would
        wouldn yet you your yours""",
    )
)

# It opens with a set of characters, which `re` skips to without trying the rest at each place.
_SENTENCE_END = re.compile(r"[\n.!?](?:(?<=\n)\n*|(?<=[a-z0-9]{2}.)[\"”’']?\s+)")
_WORD = re.compile(r"[^\W_]{2,40}")
_ACCENT = re.compile(r"[\u0300-\u036f]")


def read_words(title: str, text: str) -> str:
    """Encode an article's content words.

    >>> read_words("Quake Hits Haiti", "The quake shook Léogâne. Aid is coming.")
    'quake hits haiti\\nquake shook Leogane\\naid coming'
    """
    sentences = [title.lower(), *_SENTENCE_END.split(text)]
    return "\n".join(map(_content_of_sentence, sentences))


def _content_of_sentence(sentence: str) -> str:
    tokens = iter(sentence.split())
    opening = next(filter(None, map(_opening_words, tokens)), ())
    return " ".join(filter(None, (*opening, *map(_content, tokens))))


# News repeats its tokens, so each is taken apart once.
@lru_cache(maxsize=1 << 17)
def _content(token: str) -> str:
    return " ".join([word for word in _words(token) if word.lower() not in STOP_WORDS])


@lru_cache(maxsize=1 << 15)
def _opening_words(token: str) -> tuple[str, ...]:
    """A token's words if it is the first to have any. Stop words are empty."""
    words = _words(token)
    words[:1] = [word.lower() for word in words[:1]]
    return tuple(word * (word.lower() not in STOP_WORDS) for word in words)


def _words(token: str) -> list[str]:
    if not token.isascii():
        token = _ACCENT.sub("", unicodedata.normalize("NFKD", token))
    return _WORD.findall(token)
