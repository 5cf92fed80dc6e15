"""The English words that tell where a name begins and ends, as name keys."""

import re

from kbuilder.text.words import STOP_WORDS


def _words(text: str) -> frozenset[str]:
    return frozenset(text.split())


WEEKDAYS = _words("monday tuesday wednesday thursday friday saturday sunday")
CALENDAR = (
    WEEKDAYS
    | {f"{day}s" for day in WEEKDAYS}
    | _words(
        """january february march april may june july august september october november december jan
        feb mar apr jun jul aug sep sept oct nov dec today tonight tomorrow yesterday utc gmt bst
        cet cest est edt cst cdt mst mdt pst pdt aest aedt ist et pt am pm"""
    )
)
# Capitalised only because a sentence or a quotation starts with them.
OPENERS = (STOP_WORDS - {"don", "will", "may", "per", "us", "who", "even"}) | _words(
    """i according additionally amid asked breaking currently dear despite earlier eight exclusive
    fellow finally five following former four furthermore hello inside instead last later meanwhile
    meet next nine oh outside photo please previously read recently related seven six speaking ten
    thank thanks three two unlike update updated video watch well yes"""
)

ABBREVIATED_TITLES = _words(
    """adm amb atty brig capt cmdr col cpl det dr fr gen gov govs hon insp lt maj messrs mr mrs ms
    pfc pres prof pvt rep reps rev sec sen sens sgt spc supt"""
)
# Their full stop does not end a name or a sentence.
ABBREVIATIONS = ABBREVIATED_TITLES | _words("st ste mt ft")
# What follows one of these is a person, and what precedes it is another name.
TITLES = ABBREVIATED_TITLES | _words(
    """administrator admiral adviser advisor ambassador analyst archbishop attorney ayatollah
    businessman candidate ceo cfo chair chairman chairperson chairwoman chancellor chief coach
    colonel commander commissioner congressman congresswoman constable coordinator coroner corporal
    correspondent councillor councilman councilwoman counsel deputy detective director editor envoy
    founder governor inspector investigator leader lieutenant magistrate manager mayor minister mp
    mep pm fm officer premier president professor prosecutor representative reverend secretary
    senator senators sergeant sheriff speaker spokesman spokesperson spokeswoman superintendent
    treasurer trooper undersecretary actor actress author billionaire comedian deputies detectives
    historian journalist lawyer ministers officers officials pontiff rapper reporter singer"""
)
# Titles that are also surnames, or parts of other names: Stephen King, General Motors.
DOUBTFUL_TITLES = _words(
    """agent bishop captain cardinal dame doctor father general judge justice lady lord major
    marshal miss pastor rabbi sir whip"""
)
# These stay in the name, which has no surname to stand on: Prince Charles.
REGNAL_TITLES = _words("emperor empress king pope prince princess queen")
# They go with the title that they stand next to: Deputy Foreign Minister, Secretary of State.
OFFICES = _words(
    """acting affairs agriculture assistant associate cabinet circuit commerce communications crown
    defence defense district economy education elect energy environment executive federal finance
    financial first foreign general grand health home homeland immigration information interim
    interior justice labor lead majority managing medical minority national operating opposition
    presidential press prime public regional security senior shadow special staff state supreme
    trade transport transportation treasury vice"""
)

ORGANISATION_HEADS = _words(
    """academy administration agency airlines airways alliance army assembly association authority
    bank board brigade brigades bureau caucus club coalition college commission committee company
    congress corp corporation corps council court department directorate fc federation force forces
    foundation front fund government group inc institute institutes institution league legislature
    limited llc ltd ministry motors movement navy network office organisation organization
    parliament party patrol plc police senate service services society tribunal union university"""
)
PLACE_HEADS = _words(
    """airport ave avenue basin blvd boulevard canal county desert district gulf highway island
    islands isle mountains ocean parish parkway peninsula prefecture province rd region river road
    sea stadium strait street territory township valley"""
)
OTHER_HEADS = _words(
    """accord accords act agreement amendment award awards championship championships cup festival
    games index olympics paralympics prix prize protocol treaty trophy war"""
)
HEADS = (
    ORGANISATION_HEADS
    | PLACE_HEADS
    | OTHER_HEADS
    | _words(
        """battle bay center centers centre centres chamber church city coast commonwealth
        conference convention day declaration division electric federation hall hospital hotel house
        kingdom library museum nations park port program programme project republic school square
        state states station street summit survey system team"""
    )
)
# Alone, none of these names anything in particular.
GENERIC = (
    (HEADS | TITLES | DOUBTFUL_TITLES | REGNAL_TITLES | OFFICES | CALENDAR | OPENERS)
    - {"congress", "senate", "olympics", "paralympics", "treasury", "labor"}
) | _words(
    """north south east west northern southern eastern western central northeast northwest southeast
    southwest international internet web tv mps god ok gdp dna usd eur gbp aud cad nzd tropical
    storm depression hurricane typhoon cyclone ems swat news world nation national jr sr ii iii iv
    co no mr id pc dvd cd suv faq pdf journal"""
)

# As newspapers write them after a town. With its case and stop, Va. is not the VA.
STATE_ABBREVIATIONS: dict[str, str] = dict(
    re.findall(
        r"(\S+\.) ([a-z ]+)",
        """Ala. alabama, Ariz. arizona, Ark. arkansas, Calif. california, Colo. colorado,
        Conn. connecticut, Del. delaware, Fla. florida, Ga. georgia, Ill. illinois, Ind. indiana,
        Kan. kansas, Ky. kentucky, La. louisiana, Md. maryland, Mass. massachusetts,
        Mich. michigan, Minn. minnesota, Miss. mississippi, Mo. missouri, Mont. montana,
        Neb. nebraska, Nev. nevada, N.C. north carolina, N.D. north dakota, N.H. new hampshire,
        N.J. new jersey, N.M. new mexico, N.Y. new york, Okla. oklahoma, Ore. oregon,
        Pa. pennsylvania, R.I. rhode island, S.C. south carolina, S.D. south dakota,
        Tenn. tennessee, Va. virginia, Vt. vermont, Wash. washington, Wis. wisconsin,
        Wyo. wyoming""",
    )
)

# Inside a name, between capitalised words.
PARTICLES = _words("al bin bint da das de del della den der di do dos du el ibn la le van von")
NAME_SUFFIXES = _words("jr sr ii iii iv")
COMPANY_SUFFIXES = _words("inc corp corporation co ltd llc plc ag gmbh fc")
