import pytest
from hypothesis import given
from hypothesis import strategies as st

from kbuilder.text.lead import LONGEST_SENTENCE, read_lead

LEAD = "A ferry sank off the coast on Monday."


@pytest.mark.parametrize(
    "before",
    [
        "",
        "MANILA — ",
        "MANILA, Philippines (AP) — ",
        "NEW YORK (Reuters) - ",
        "Washington (CNN)",
        "(CNN) ",
        "NEW YORK ",
        "ST. LOUIS, Mo. -- ",
        "Portland, Ore. — ",
        "LONDON, March 3 (Reuters) - ",
        "INDIANAPOLIS (July 3, 2015) – ",
        "By Ann Lee\n\n",
        "By Ann Lee and Bo Park MANILA (Reuters) - ",
        "Posted: Mar 3, 2015 10:04 AM EST\nUpdated: Mar 4, 2015\n",
        "Rescuers search the sea near the wreck. (Photo: Example Wire)\n\n",
        "Relatives wait at the port in Manila, March 3, 2015.\n\n",
        "Please enable JavaScript to watch this video.\n",
        "Dozens are still missing at sea\n\n",
        "Home News World\n",
    ],
)
def test_the_lead_comes_after_datelines_bylines_and_captions(before):
    assert read_lead(f"{before}{LEAD} Ten people were rescued.") == LEAD


@pytest.mark.parametrize(
    "lead",
    [
        "Gov. Ann Lee met Dr. J. Park in St. Louis at 3 p.m. Monday, Jan. 5.",
        "The U.S. Senate passed a $1.5 billion bill.",
        "By Monday, the river had burst its banks.",
        "Ann Lee — The Hague's new mayor — took office on Monday.",
        'The minister called the plan "dead."',
        "NATO-led troops left the town on Monday.",
    ],
)
def test_a_sentence_is_kept_whole(lead):
    assert read_lead(f"{lead} The rest of the report follows here.") == lead


@pytest.mark.parametrize(
    "text",
    [
        "A ferry sank off the\ncoast on Monday. Ten were rescued.",
        "A ferry sank off the coast on\r\nMonday. Ten were rescued.",
        "A ferry sank off the coast on Monday.Ten were rescued.",
        "\n\n  A ferry  sank\toff the coast on\u00a0Monday.",
    ],
)
def test_line_breaks_and_spacing_do_not_matter(text):
    assert read_lead(text) == LEAD


@pytest.mark.parametrize("text", ["", "Ferry sinks", "Ferry sinks off the coast", "渡轮沉没。"])
def test_a_text_without_a_full_sentence_is_its_own_lead(text):
    assert read_lead(text) == text


@given(st.text() | st.text("aB .\n—(", max_size=50).map(lambda text: text * 200))
def test_any_text_gives_one_short_line(text):
    lead = read_lead(text)
    assert len(lead) <= LONGEST_SENTENCE
    assert len(lead.splitlines()) <= 1
