"""An article's language. Calling English foreign keeps an article out of its event, so doubt
goes to English."""

import re
from functools import cache
from typing import Any

from kbuilder.text.english import word_set

_ENGLISH = word_set("prose", "only_english")
_SHARED = word_set("prose", "also_other_languages")
_WORD = re.compile(r"[^\W\d_]+")
_OTHER_SCRIPT = re.compile(r"[\u0370-\u1dff\u3040-\ud7af]{2}")
_SAMPLE = 600  # characters
_HEADLINE_WORDS = 30
_COMMON_LETTERS = 6
_CHARACTERS_PER_WORD = 110  # with these words at this rate, the slow model is not asked
_LEAD = 25.0  # by how much another language's log-likelihood must beat that of English
_DECLARED_LEAD = 5.0  # the same, for the language that the row itself names


def detect_language(title: str, text: str, declared: str = "") -> str:
    """The ISO 639-1 code. Exports often mislabel their rows, so `declared` only tips the balance.

    >>> detect_language("Macron, Scholz meet in Paris", "")
    'en'
    """
    sample = f"{title[:_SAMPLE]} {text[:_SAMPLE]}"
    tokens = set(sample.lower().split())
    english = len(tokens & _ENGLISH)
    if english and english + len(tokens & _SHARED) >= 1 + len(sample) / _CHARACTERS_PER_WORD:
        return "en"
    scores = dict(_model().rank(sample.lower()))
    best = max((code for code in scores if len(code) == 2), key=scores.__getitem__)
    needed = _DECLARED_LEAD if declared[:2].lower() == best else _LEAD
    if scores[best] - scores["en"] <= needed:
        return "en"
    # Names are foreign in any language, so the words that cannot be names must agree.
    words = _WORD.findall(sample)
    common = " ".join(word for word in words if not word[0].isupper())
    if len(words) < _HEADLINE_WORDS and not _OTHER_SCRIPT.search(common):
        scores = dict(_model().rank(common))
        if len(common) < _COMMON_LETTERS or scores[best] - scores["en"] <= _DECLARED_LEAD:
            return "en"
    return str(best)


@cache
def _model() -> Any:
    from py3langid.langid import MODEL_FILE, LanguageIdentifier

    return LanguageIdentifier.from_model_file(MODEL_FILE)
