"""How well a headline, or a lead sentence, serves as the name of an event."""

import re

from kbuilder.text.lead import shortened
from kbuilder.text.outlets import LONGEST_NAME

LONG_NAME = 160
_NOT_A_STATEMENT = re.compile(
    r"(?i)\?|^[\"“]|^(?:how|why|what|who|when|where|here|this|these)\b"
    r"|^\d+ (?:things|takeaways|ways)"
    r"|\b(?:you|your|we|my|opinion|editorial|live updates|what to know|as it happened)\b"
)
_CLAUSE_END = re.compile(
    r"; |, (?=(?:which|while|with|after|as|but|thereby|the most|\w+ing) )"
    r"| (?=(?:after|amid|following|due to|in response to|in order to) )"
)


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
    is_vague = len(headline.split()) < 4 or _NOT_A_STATEMENT.search(headline) is not None
    return (0.5 if is_cut else 1) * (0.6 if is_vague or len(headline) > LONG_NAME else 1)
