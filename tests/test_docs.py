"""The manual's generated pages are current, its links lead somewhere, and the messages that it quotes are real."""

import re
from pathlib import Path
from urllib.parse import urlsplit

import pytest
from markdown_it import MarkdownIt
from scripts import reference

ROOT = Path(__file__).parents[1]
PAGES = [ROOT / "README.md", ROOT / "CHANGELOG.md", *sorted(ROOT.glob("docs/**/*.md"))]


def tokens(page):
    return MarkdownIt().enable("table").parse(page.read_text("utf-8"))


def links(page):
    inline = [child for token in tokens(page) for child in token.children or ()]
    found = [urlsplit(token.attrs[key]) for token in inline for key in ("href", "src") if key in token.attrs]
    return [(link, (page.parent / link.path).resolve() if link.path else page) for link in found if not link.scheme]


def anchors(page):
    """As GitHub makes them from the headings."""
    parsed = tokens(page)
    headings = [parsed[index + 1].content for index, token in enumerate(parsed) if token.type == "heading_open"]
    return {re.sub(r"[^\w -]", "", heading.lower()).replace(" ", "-") for heading in headings}


@pytest.mark.parametrize("page", PAGES, ids=lambda page: str(page.relative_to(ROOT)))
def test_every_relative_link_and_anchor_resolves(page):
    broken = [
        link.geturl()
        for link, target in links(page)
        if not target.exists() or (link.fragment and link.fragment not in anchors(target))
    ]
    assert broken == []


def test_the_readme_links_to_every_page():
    assert set(PAGES[1:]) - {target for _, target in links(PAGES[0])} == set()


def test_the_generated_reference_is_current():
    for path, text in reference.pages().items():
        assert path.read_text("utf-8") == text, "run: python scripts/reference.py"


def test_troubleshooting_quotes_real_messages():
    source = "".join(path.read_text("utf-8") for path in ROOT.glob("runner/**/*.py"))
    cells = re.findall(r"^\| (`.*?`) \|", (ROOT / "docs/guide/troubleshooting.md").read_text("utf-8"), re.MULTILINE)
    messages = re.findall(r"`(.*?)`", "".join(cells))
    assert messages and [message for message in messages if message not in source] == []
