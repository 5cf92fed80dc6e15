import pytest
from entities.newsdesk import ARTICLES, link


@pytest.fixture(scope="module")
def desk():
    return link(*ARTICLES)


def test_variants_are_one_entity_of_the_right_kind(desk):
    kinds = {name: entity.kind for name, entity in desk[0].items()}
    assert kinds == {
        "Barack Obama": "person",
        "Haiti": "place",
        "Miami": "place",
        "United States": "place",
        "Caribbean Relief Agency": "organisation",
    }
    assert desk[1].keys() == kinds.keys() - {"Haiti"} | {"Acme Freight"}


def test_people_who_share_a_surname_stay_apart(desk):
    assert desk[2].keys() == {"Maria Quill", "Paris", "Acme Freight"}
    assert "Peter Quill" in desk[3]
    assert "Maria Quill" not in desk[3]


def test_an_ambiguous_surname_alone_means_nobody():
    assert link(*ARTICLES[2:], "The crowd cheered as Mr Quill spoke in Oslo.")[2].keys() == {"Oslo"}


def test_a_surname_before_a_relative_is_the_better_known_person():
    known = [f"On day {n}, Donald Trump spoke. Later Trump left." for n in range(6)]
    last = link(*known, "On Monday, President Trump praised his daughter Ivanka Trump.")[-1]
    assert last.keys() == {"Donald Trump", "Ivanka Trump"}


def test_middle_names_nicknames_and_accents_do_not_divide():
    found = link(
        "The senator, Joseph R. Biden, met the president, René Préval.",
        "The senator, Joe Biden, wrote to the president, Rene Preval.",
    )
    assert found[0] == found[1]
    assert len(found[0]) == 2
    assert "René Préval" in found[0]


def test_a_son_is_not_his_father():
    found = link("We met Harold Quill at home.", "We met Harold Quill Jr. at home.")
    assert found[0].keys().isdisjoint(found[1])


@pytest.mark.parametrize("style", [str.title, str.upper])
def test_capitals_in_a_headline_make_no_names(style):
    title = style("police warn who will flee as storm nears Japan and Tokyo")
    [found] = link((title, "Residents were told to leave. Police closed the roads."))
    assert found.keys() == {"Japan", "Tokyo"}


def test_a_capitalised_headline_without_text_still_has_its_names():
    assert link(("Merkel Warns Of Long Winter In Germany", ""))[0].keys() == {"Merkel", "Germany"}


def test_adjectives_count_for_their_country_or_for_nothing():
    [found] = link("Two French nurses and a Muslim cleric met Kurdish Democrats on Sunday.")
    assert found.keys() == {"France"}


def kinds(found):
    return {name: entity.kind for name, entity in found.items()}


def test_text_in_capitals_has_its_names_and_no_common_words():
    [found] = link(
        (
            "BRIDE RESCUED AFTER NIGHT OF FLOODS",
            "RESCUERS IN NEW ZEALAND SAVED A BRIDE ON MONDAY NIGHT. PRESIDENT BARACK OBAMA "
            "ANNOUNCED MILLIONS OF DOLLARS IN AID, AND THE UNITED NATIONS TOLD US: DON'T WAIT.",
        )
    )
    assert kinds(found) == {
        "New Zealand": "place",
        "Barack Obama": "person",
        "United Nations": "organisation",
    }


def test_a_shouted_quotation_names_nothing():
    [found] = link('The sign in Oslo read "DANGER: KEEP CHILDREN AWAY FROM THIN ICE" in red.')
    assert found.keys() == {"Oslo"}


def test_a_town_and_its_team_are_two_entities():
    match, fire = link(
        "In the league match, Liverpool beat Everton 2-0 with two late goals.",
        "A fire closed a school in Liverpool on Monday.",
    )
    assert match["Liverpool"].kind == "organisation"
    assert fire["Liverpool"].kind == "place"


def test_a_body_is_a_place_where_things_happen_in_it():
    said, met = link(
        "On Monday the White House denied the report.",
        "They dined at the White House on Monday.",
    )
    assert (said["White House"].kind, met["White House"].kind) == ("organisation", "place")


def test_a_name_with_a_particle_is_a_person():
    [found] = link("A tape of Osama bin Laden was aired. In it bin Laden made new threats.")
    assert kinds(found) == {"Osama bin Laden": "person"}


def test_a_body_names_its_country_but_a_sea_does_not():
    [found] = link("Ships of the Chilean Navy crossed the Indian Ocean.")
    assert found.keys() == {"Chilean Navy", "Chile", "Indian Ocean"}


def test_a_large_store_keeps_a_name_that_occurs_once():
    filler = ["It rained all day."] * 300
    text = "It was a quiet week. " * 15 + "Then a nurse, Maria Okonski, rowed to Pinder Island."
    assert kinds(link(text, *filler)[0]) == {"Maria Okonski": "person", "Pinder Island": "place"}
