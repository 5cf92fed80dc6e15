"""The English nouns that end an event's name, by what tells one such event from another."""


def words(text: str) -> frozenset[str]:
    return frozenset(text.split())


# These happen at a moment and in a place, so several of them take a plural.
INCIDENTS = words(
    """earthquake tsunami eruption landslide mudslide avalanche tornado hurricane typhoon cyclone
    storm blizzard wildfire bushfire fire explosion bombing shooting stabbing massacre attack
    airstrike crash derailment collision collapse stampede sinking shipwreck spill disaster
    accident hijacking kidnapping raid coup blackout cyberattack"""
)
# These are fixed in a calendar, and are in the news long before they happen.
FIXTURES = words(
    """election by-election referendum primary caucus runoff midterm census summit conference
    convention olympics paralympics games cup championship tournament final playoff league season
    series open prix marathon bowl tour festival award prize contest expo conclave inauguration
    debate budget race"""
)
# These go on for a time in a place.
EPISODES = words(
    """flood drought famine heatwave outbreak epidemic pandemic protest riot unrest uprising
    revolution demonstration clash violence strike war conflict invasion offensive insurgency
    siege battle crisis standoff shutdown lockdown recession blockade ceasefire crackdown talks
    negotiation dispute mutiny rebellion evacuation withdrawal"""
)
# These are known by whom or what they concern.
AFFAIRS = words(
    """trial impeachment scandal controversy affair investigation inquiry probe hearing lawsuit
    case nomination confirmation resignation assassination murder killing death funeral wedding
    disappearance arrest indictment campaign visit merger takeover acquisition bankruptcy bailout
    recall leak hack breach mission launch flight operation deal agreement treaty reform repeal
    ban bill ruling"""
)
# Those affairs that a country can stand for.
POLICIES = words("deal agreement treaty reform repeal ban bill mission launch bailout")
# These stay in the news for years after they begin.
LASTING = words("deal agreement treaty campaign war epidemic")
# Alone, these are too vague or too often mean something else.
NEED_A_MODIFIER = words(
    """games cup final league season series open prix bowl tour award prize contest conference
    convention championship tournament battle case affair mission launch flight operation deal
    agreement treaty reform repeal ban bill ruling collapse debate playoff marathon race
    festival hearing visit campaign withdrawal leak breach recall strike"""
)
# These can take two countries: "Israel–Lebanon conflict".
BETWEEN_COUNTRIES = words(
    """war conflict clash crisis standoff dispute talks negotiation summit deal agreement treaty
    earthquake tsunami flood"""
)
# These are mentioned in passing far more often than they happen.
GRAVE = words("war invasion revolution")
# Reports treat each of these as new for months.
NEVER_SEVERAL = words("eruption spill disaster")
ALWAYS_SEVERAL = words("protest riot clash demonstration flood primary caucus negotiation")
# These are named "death of X", and not "X death".
TAKE_OF = words(
    """trial impeachment resignation assassination murder killing death funeral disappearance
    wedding arrest indictment shooting kidnapping invasion"""
)
# A name follows these: "Hurricane Katrina", "Flight 370", "Tour de France".
NAME_FOLLOWS = words("hurricane typhoon cyclone storm operation flight bowl tour battle siege")
ALSO_VERBS = words(
    """attack strike protest debate visit ban launch fire crash raid storm battle probe arrest
    recall leak hack open tour award deal bill campaign clash dispute collapse flood contest race
    repeal reform spill murder blast hearing killing shooting"""
)
SYNONYMS = {"quake": "earthquake", "flooding": "flood", "blast": "explosion"}
# Words that tell of an event without naming it.
SIGNS = {
    sign: noun
    for noun, signs in {
        "bombing": "bomb bombs bomber bombers",
        "protest": "protesters protestors demonstrators",
        "riot": "rioters rioting",
        "shooting": "gunman shooter",
        "earthquake": "aftershock aftershocks tremor",
        "eruption": "volcano volcanic erupts erupted",
        "hijacking": "hijack hijacks hijacked hijackers",
        "impeachment": "impeach impeached",
        "crash": "crashed",
        "derailment": "derails derailed",
    }.items()
    for sign in signs.split()
}


def plural(noun: str) -> str:
    """
    >>> plural("crash"), plural("primary"), plural("crisis"), plural("talks")
    ('crashes', 'primaries', 'crises', 'talks')
    """
    if noun.endswith(("sh", "us", "ch", "do")):
        return noun + "es"
    if noun.endswith("is"):
        return noun[:-2] + "es"
    if noun.endswith("y"):
        return noun[:-1] + "ies"
    return noun if noun.endswith("s") else noun + "s"


NOUN_OF = SYNONYMS | {
    form: noun
    for noun in sorted(INCIDENTS | FIXTURES | EPISODES | AFFAIRS)
    for form in (noun, plural(noun))
}
