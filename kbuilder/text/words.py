"""The content words of an article, read once and kept as text.

The encoding has one line for the title and one for each sentence. A word keeps its capital only
in mid-sentence, where that says something about it.
"""

import re
from functools import lru_cache
from itertools import chain

from kbuilder.text.english import STOP_WORDS
from kbuilder.text.folding import unaccented
from kbuilder.text.sentences import split_sentences

_WORD = re.compile(r"[^\W_]{2,40}")


def read_words(title: str, text: str) -> str:
    """Encode an article's content words.

    >>> read_words("Quake Hits Haiti", "The quake shook Léogâne. Aid is coming.")
    'quake hits haiti\\nquake shook Leogane\\naid coming'
    """
    sentences = [
        title.lower(),
        *chain.from_iterable(map(split_sentences, filter(None, text.split("\n")))),
    ]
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
        token = unaccented(token)
    return _WORD.findall(token)
