# SPDX-License-Identifier: GPL-2.0-only
"""What the manual points to is there."""

import re

from support import ROOT

PAGES = [ROOT / "README.md", *sorted(ROOT.glob("docs/*.md"))]


def anchors(page):
    return {re.sub(r"[^\w -]", "", heading.lower()).replace(" ", "-")
            for heading in re.findall(r"^#+ (.*)", page.read_text(), re.M)}


def leads_somewhere(page, link):
    name, _, anchor = link.partition("#")
    target = page.parent / name if name else page
    return target.exists() and (not anchor or anchor in anchors(target))


def test_each_link_leads_to_a_page_and_its_heading():
    links = [(page, link) for page in PAGES
             for link in re.findall(r"\]\(([^):]+)\)", page.read_text())]
    assert len(links) > 200
    assert [(page.name, link) for page, link in links if not leads_somewhere(page, link)] == []


def test_the_readme_lists_each_page():
    readme = PAGES[0].read_text()
    assert [page.name for page in PAGES[1:] if f"(docs/{page.name}" not in readme] == []
