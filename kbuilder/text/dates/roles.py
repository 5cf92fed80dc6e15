"""What a time phrase dates, judged from the words around it: the news, a plan, or background."""

import re
from itertools import compress

from kbuilder.text.dates.grammar import Phrase
from kbuilder.text.english import HEADS, OPENERS, ORGANISATION_HEADS, PLACE_HEADS
from kbuilder.text.lead import PAST_VERB
from kbuilder.text.patterns import any_of

# Up to this age in days, whatever a report dates is part of its news.
RECENT_DAYS = 3
SIGNS = (
    *("statement", "state", "occurrence", "background", "told", "aside", "reported", "opening"),
    *("attribute", "bound", "perfect", "past", "quoted", "clock"),
)

_SPEECH = (
    r"(?:said|says?|told \w+(?: \w+)?|announce[ds]|confirm(?:ed|s)?|report(?:ed|s)|reveal(?:ed|s)"
    r"|identified|released|stated?|according to [^,]*|statement|release|conference)"
)
_SAID_BEFORE = re.compile(rf" {_SPEECH},?(?: (?:on|late|early|earlier))* $")
_SAID_AFTER = re.compile(rf"(?: \w+)?,? {_SPEECH}\b")
_SAID = re.compile(r" (?:said|says?|announce[ds]|confirm(?:ed|s)|warn(?:ed|s)|agree[ds]|that)\b")
_SOURCE = re.compile(r"(?:\w++ ){1,3}(?:said|says?) (?:that )?")
# The phrase bounds a state, or compares.
_BOUND = re.compile(
    r"\b(?:[Ss]ince|[Uu]ntil|till|[Bb]y|[Bb]efore|[Aa]s of|through|than|[Ee]very|[Ee]ach|born"
    r"|ahead of|compared (?:to|with)|(?:up|down|postponed|moved) from|dated|deadline(?: of)?"
    r"|ending|anniversary of)(?: (?:on|in|the|late|early|last|at least))* $"
)
_NAME_BEFORE = re.compile(r"\b(?:Black|Super|Good|Bloody|Cyber|Ash|Palm|News|USA) $")
_CAPITALISED_BEFORE = re.compile(r"\b([A-Z][a-z]+) $")
_CAPITALISED_AFTER = re.compile(r"(?: [A-Z][a-z]+){1,3}")
_NEXT_WORD = re.compile(r" ([a-z]+)")
_DATED_AGAIN = re.compile(
    r"(?: [\d–-]+)?(?: \w+)? (?:(?:on|last) (?:[A-Z][a-z]+day|night)|yesterday|today|tonight)\b"
)
_RECALLS = re.compile(
    r"anniversary|on this day|flashback|in history:|to the day\b"
    r"|(?:year|decade|century)s? (?:(?:\w+day )?since|on(?: from|[,:]|$)"
    r"|ago (?:tod|ton|yes|this|\w+day))"
)
_RECALLS_IN_A_HEADLINE = re.compile(r"(?:year|decade)s? (?:ago|later)|^remembering")
_COMMEMORATES = re.compile(
    r"\b(?:mark|commemorat|remember|celebrat|honou?r|gather|ceremon|vigil|tribute|rall|march)"
)
_IS_AN_ANNIVERSARY = re.compile(
    r"(?:,[^,]*,)? (?:will )?(?:mark(?:s|ed)?|is|was|be) (?:\S+ ){0,4}(?:anniversary|years?)\b"
    r"|,? since\b"
)
_PERFECT = re.compile(r"\b(?:has|have) (?:\w+ )?\w+e[dn]\b")
_CLOCK = re.compile(any_of("UTC", "GMT", "local time"))
_CLAUSE_BREAK = re.compile(r"[,;:—] | (?:that|after|when|as|who|which|following|but|while) ")
_NAME_AFTER = re.compile(
    r" (?:Times|Telegraph|Mirror|Herald|Mail|Express|Night [A-Z]|[Ss]chool|[Ss]how|deadline"
    r"|(?:morning|afternoon|evening|night)s)"
)
_STAMP = re.compile(
    r"(?i:posted|updated?|published|modified|copyright|file photo)\b"
    r"|\d:\d\d ?(?:[AP]M|[ECMP][SD]?T)"
)
_FUTURE = re.compile(
    r"\b(?:will|won['’]t|shall|would|upcoming|plans? to|planning to"
    r"|(?:is|are) (?:due |going |set )?(?:to|for)|set to"
    r"|(?:scheduled|slated|expected|planned|poised|preparing) (?:to|for))\b"
)
_ARRANGED = re.compile(r" (?:will (?:be held|take place)|(?:is|are) (?:scheduled|slated|set) to)\b")
_AHEAD = re.compile(
    r"(?i)\b(?:to|will|set|plans?|planned|scheduled|slated|due|expect\w*|prepar\w+|ready|ahead|next"
    r"|upcoming|nears?|looms?|preview|tomorrow|tonight|today|(?:mon|tues|wednes|thurs|fri|satur|sun)day)\b"
)
_CALLED_OFF = re.compile(r"cancel|postpone|called off|will not|won['’]t")
_PAST = re.compile(
    r"\b(?:was|were|had|said|died|announced|(?<!be )(?<!been )(?:happened|occurred|killed))\b"
)
_LOOKS_BACK = re.compile(
    rf", after |after \w+ing |following |\b(?:after|who|which|that)\b.*{PAST_VERB.pattern}"
)
# The second form is a subject and its verb: "Illinois reports".
_PRESENT = re.compile(
    r" (?:is|are|has|have)\b|\b[A-Z]\S* (?!was|its|his|this|across)[a-z]{2,}[^\Wsu]s "
    r"(?!were|had|\w+ed )"
)
_SIDE_CLAUSE = re.compile(
    r"\b(?:[Aa]fter|[Ff]ollowing|who|whose|which|that|when|where|because|over|about|for|since"
    r"|in connection|[Dd]espite)\b|, [a-z]+ing "
)
_BACKGROUND = re.compile(
    r"\b(?:previous(?:ly)?|another|similar|separate|unrelated|follows|followed|also|had"
    r"|(?:comes?|came) (?:\w+ ){0,4}after|[Mm]eanwhile|last time|anniversary)\b"
)
_OCCURRED = re.compile(r"happened|occurred|took place|broke out|\d ?[ap]\.?m\b")
# "remains in hospital Friday" says how things stand, and not when they came about.
_STATE = re.compile(
    r" (?:is|are|remain(?:s|ed)?|was (?:still|listed)) "
    r"(?:(?!after|from|who|that|in an? )\w+(?<!ed) ){1,6}$"
)
_NOUN = re.compile(r",? (?!(?:in|at|and|after|when|the|an?) )\w")
_OPENS = re.compile(r"(?:(?:On|Early|Late|Earlier|Later|Starting|Beginning|From) )*(?:the )?")
_BODIES = ORGANISATION_HEADS | PLACE_HEADS
_TIME_OPENERS = OPENERS | {"early", "late", "earlier", "later", "starting", "beginning"}


class Context:
    """The sentence around a time phrase."""

    def __init__(self, before: str, after: str, is_lead: bool) -> None:
        self.before, self.after, self.is_lead = before, after, is_lead
        self.is_bound = _BOUND.search(before[-30:]) is not None
        # The words of its own clause, to the left and to the right
        self.clause = _CLAUSE_BREAK.split(before)[-1], _CLAUSE_BREAK.split(after, 1)[0]
        self._opens = _OPENS.fullmatch(before) is not None
        # As in "Monday's vote" and "the May 5 vote"
        self._modifies_a_noun = bool(
            (before.endswith((" the ", "The ", " a ")) and _NOUN.match(after))
            or (after[1:2].isupper() and before.endswith(", "))
            or after.startswith(("'s", "’s"))
        )

    def signs(self) -> list[str]:
        """Those of SIGNS that hold."""
        near = self.before[-70:]
        holds = (
            _SAID_BEFORE.search(near) or _SAID_AFTER.match(self.after),
            _STATE.search(near),
            _OCCURRED.search(f"{near} {self.after[:30]}"),
            _BACKGROUND.search(self.before),
            self._is_told(),
            _SIDE_CLAUSE.search(self.before),
            _SAID.search(self.before),
            self._opens,
            self._modifies_a_noun,
            self.is_bound,
            _PERFECT.search(self.before),
            PAST_VERB.search(" {} {}".format(*self.clause)),
            sum(map(self.before.count, '"“”')) % 2,
            _CLOCK.search(f"{near[-30:]} {self.after[:30]}"),
        )
        return list(compress(SIGNS, holds))

    def is_future(self) -> bool:
        """Whether the verb nearest to the phrase looks ahead."""
        if markers := list(_FUTURE.finditer(self.before)):
            between = self.before[markers[-1].end() :]
            return not (_PAST.search(between) or _LOOKS_BACK.search(between))
        if not (self._opens or self._modifies_a_noun):
            return False
        marker = _FUTURE.search(self.after)
        if marker is None:
            return False
        earlier = f"{self.before} {self.after[: marker.start()]}"
        return not (PAST_VERB.search(earlier) or _SAID.search(earlier))

    def is_the_plan(self) -> bool:
        """Whether the lead is about this plan, and not about its announcement or its end."""
        marker = _FUTURE.search(self.before)
        subject = self.before[: marker.start()] if marker else self.before
        is_off = _CALLED_OFF.search(self.before + self.after)
        subject = re.sub(r" (?:is|are) $", " ", subject)
        has_other_verb = (
            PAST_VERB.search(subject) or _PRESENT.search(subject) or subject.endswith(" and ")
        )
        return self.is_lead and _is_main_clause(subject) and not (is_off or has_other_verb)

    def is_the_month(self, age: int) -> bool:
        """Whether the lead says that its news happened in this past month."""
        is_recent = age <= (31 if self._opens else 365)
        return self.is_lead and is_recent and self._is_told()

    def weight_of_day(self, age: int, signs: list[str]) -> float:
        """A first guess at how likely a day, `age` days back, is that of the news. Typically 1."""
        weight = 1.0
        if "statement" in signs or "state" in signs:
            weight = 0.45
        elif "occurrence" in signs:
            weight = 1.6
        if "background" in signs:
            weight *= 0.4
        if age <= RECENT_DAYS:
            return weight
        if "told" not in signs:
            return min(weight, 1) * (0.25 if age <= 31 else 0.1)
        if self.is_lead:
            return weight
        return weight * (0.6 if age <= 7 else 0.3 if age <= 31 else 0.15)

    def is_anniversary(self, form: str) -> bool:
        """In a retrospective, whether a recent day is just the occasion for recalling an old one.

        "Friday marks ten years since the fire" and "the mill burned on May 5" do not date the
        fire to this year. "Mourners gathered on Friday" dates a gathering.
        """
        if _IS_AN_ANNIVERSARY.match(self.after) or not self._is_told():
            return True
        return form == "calendar" and not _COMMEMORATES.search(self.before + self.after)

    def _is_told(self) -> bool:
        """Whether the phrase dates the main verb, and that is in the past tense."""
        if self._opens and not self._modifies_a_noun:
            return PAST_VERB.search(self.after) is not None
        clause = self.before[said.end() :] if (said := _SOURCE.match(self.before)) else self.before
        return (
            PAST_VERB.search(" " + clause) is not None
            and _is_main_clause(clause)
            and not (self._modifies_a_noun or _PRESENT.search(clause))
        )


def is_in_a_name(phrase: Phrase) -> bool:
    """As in "Black Friday", "the March 23 Movement" and "Sheffield Wednesday won"."""
    before, after = phrase.before, phrase.after
    if _NAME_BEFORE.search(before[-8:]) or _NAME_AFTER.match(after):
        return True
    if phrase.form == "near":
        return phrase.core[0].istitle() and before[-2:-1].isalnum()
    has_article = before.endswith(("the ", "The "))
    if name := _CAPITALISED_AFTER.match(after):
        words = name[0].lower().split()
        if has_article or (words[0] in HEADS and not before.lower().endswith("on ")):
            return phrase.form != "weekday" or has_article
    elif has_article and (noun := _NEXT_WORD.match(after)) and noun[1] in _BODIES:
        return True
    if phrase.form != "weekday" or not (word := _CAPITALISED_BEFORE.search(before[-20:])):
        return False
    is_subject = " " not in before.strip() and word[1].lower() not in _TIME_OPENERS
    return is_subject or _DATED_AGAIN.match(after) is not None


def is_retrospective(headline: str, lead: str) -> bool:
    opening = f"{lead} {headline}".lower()
    return bool(_RECALLS.search(opening) or _RECALLS_IN_A_HEADLINE.search(headline.lower()))


def announces_a_plan(lead: str) -> bool:
    plan = _ARRANGED.search(lead)
    return plan is not None and _is_main_clause(lead[: plan.start()])


def looks_ahead(headline: str) -> bool:
    return _AHEAD.search(headline) is not None


def is_stamp(line: str) -> bool:
    """Whether a line dates the page or a picture."""
    return _STAMP.search(line) is not None


def _is_main_clause(before: str) -> bool:
    return not (_SIDE_CLAUSE.search(before) or _SAID.search(before))
