"""What a visitor does in a tab."""

from urllib.parse import parse_qs, urlsplit


def visit(tab, site, path):
    return tab.goto(str(site.base_url.join(path)))


def follow(tab, element):
    with tab.expect_navigation():
        element.click()


def submit(tab, **fields):
    for name, value in fields.items():
        tab.fill(f"[name={name}]", value)
    follow(tab, tab.locator("button"))


def names(tab, section="main"):
    return tab.locator(f"{section} .timeline li .name").all_text_contents()


def asked(tab):
    return {name: value for name, [value] in parse_qs(urlsplit(tab.url).query).items()}
