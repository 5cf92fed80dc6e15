import pytest

from kbuilder.text.language import detect_language


@pytest.mark.parametrize(
    "headline",
    [
        "Eyjafjallajökull erupts",
        "Andrés Manuel López Obrador visits Ciudad Juárez",
        "Recep Tayyip Erdoğan meets Kemal Kılıçdaroğlu",
        "Real Madrid 3 Atlético de Madrid 1",
        "NGUYỄN PHÚ TRỌNG DIES",
        "Quake",
        "2020/06/18",
    ],
)
def test_a_short_english_headline_is_never_foreign(headline):
    assert detect_language(headline, "", declared="es") == "en"


@pytest.mark.parametrize(
    ("code", "title", "text"),
    [
        ("de", "Erdbeben erschüttert Haiti", ""),
        ("es", "Un terremoto deja miles de muertos en la capital", ""),
        ("zh", "海地发生强烈地震", ""),
        ("ru", "", "Сильное землетрясение произошло во вторник недалеко от столицы."),
        ("nl", "Beving in Haïti", "Het is de zwaarste beving in jaren, en er was veel schade."),
        (
            "fr",
            "The Who en concert",
            "Le groupe a joué hier soir à Paris devant vingt mille personnes, qui ont repris en "
            "chœur toutes ses chansons.",
        ),
    ],
)
def test_other_languages_are_named_even_if_the_row_says_english(code, title, text):
    assert detect_language(title, text, declared="en") == code
