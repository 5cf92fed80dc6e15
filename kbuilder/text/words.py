"""The content words of an article, read once and kept as text.

The encoding has one line for the title and one for each sentence. A word keeps its capital only
in mid-sentence, where that says something about it.
"""

import re
from functools import lru_cache
from itertools import filterfalse, product
from string import ascii_letters, digits

from kbuilder.text.english import STOP_WORDS
from kbuilder.text.folding import unaccented
from kbuilder.text.sentences import sentence_lines

_LONGEST_WORD = 40  # a longer one is cut in pieces
_BLANK_LINES = re.compile(r"\n\n+")
_NOT_ASCII = re.compile(r"[^\0-\x7f][^\0-\x7f]*")  # quicker to find than with a +
_NO_LETTERS = re.compile(r"[\W_]+")
_LONE_LETTER = re.compile(r"[^\0-\x7f](?<!\w.)(?!\w)")
_TOO_LONG = re.compile(rf"\w{{{_LONGEST_WORD}}}")
# Tables for UTF-8: a space for all but letters, digits and line ends; an x for all but those two
_SPACED = bytes(c if c > 127 or chr(c) in f"{ascii_letters}{digits}\n" else 32 for c in range(256))
_SOLID = bytes(c if chr(c) in " \n" else ord("x") for c in range(256))
# Every spelling is listed, so that no word has to be put into lower case to be looked up.
_is_left_out = frozenset(
    "".join(letters)
    for word in (*STOP_WORDS, *ascii_letters, *digits)
    for letters in product(*zip(word, word.upper(), strict=True))
).__contains__


def read_words(title: str, text: str) -> str:
    """Encode an article's content words.

    >>> read_words("Quake Hits Haiti", "The quake shook Léogâne. Aid is coming.")
    'quake hits haiti\\nquake shook Leogane\\naid coming'
    """
    lines = _BLANK_LINES.sub("\n", "\n" + sentence_lines(text)).rstrip("\n")
    sentences = []
    for line in _spaced(title.lower().replace("\n", " ") + lines).split("\n"):
        words = line.split()
        for at, word in enumerate(words):
            if len(word) > 1:
                words[at] = word.lower()
                break
        sentences.append(" ".join(filterfalse(_is_left_out, words)))
    return "\n".join(sentences)


def _spaced(text: str) -> str:
    """Without accents, and with only spaces between the words of a line."""
    if not text.isascii():
        text = _NOT_ASCII.sub(lambda found: _plain(found[0]), text)
    spaced = text.encode().translate(_SPACED)
    text = spaced.decode()
    if b"x" * (_LONGEST_WORD + 1) in spaced.translate(_SOLID):
        text = _TOO_LONG.sub(r"\g<0> ", text)
    return text if text.isascii() else _LONE_LETTER.sub("", text)


@lru_cache(maxsize=1 << 10)
def _plain(characters: str) -> str:
    return _NO_LETTERS.sub(" ", unaccented(characters))
