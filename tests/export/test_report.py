from dataclasses import replace
from html import unescape
from html.parser import HTMLParser
from xml.etree import ElementTree

import pytest

from ellipsa.analysis.findings.batches import BATCHES
from ellipsa.analysis.findings.disjuncts import DISJUNCTS
from ellipsa.analysis.pipeline import analyse
from ellipsa.data.options import ReadOptions
from ellipsa.export.pdf import pdf
from ellipsa.export.picture import PictureSize, map_picture
from ellipsa.export.report import build_report
from ellipsa.plots.theme import LIGHT
from ellipsa.project.project import Project, Source
from ellipsa.project.view import Plane, View
from ellipsa.scene.scene import build_scene

pytestmark = pytest.mark.usefixtures("qapp")


def tags(page):
    found = []
    parser = HTMLParser()
    parser.handle_starttag = lambda tag, attributes: found.append((tag, dict(attributes)))
    parser.feed(page)
    return found


def test_the_report_holds_the_findings_and_needs_no_other_file(tour):
    report = build_report(tour, View())
    page = report.html().decode()
    text = unescape(page)
    first_page = text.split("</section>")[0]
    assert "2 of 5 batches shifted" in first_page
    assert "To do:" in first_page
    for expected in (
        str(tour[DISJUNCTS].found[0].rule),
        *(text for card in tour[BATCHES].cards()[:2] for text in (card.title, *card.lines)),
        *(batch.name for batch in tour.batches),
        *tour.hashes.values(),
    ):
        assert expected in text
    addresses = [attributes.get("src") or attributes.get("href") for _, attributes in tags(page)]
    assert sum(map(bool, addresses)) == len(report.pictures) >= 3 + 2 * len(tour[DISJUNCTS].found) + 2 * 2
    assert all(address.startswith("data:image/") for address in filter(None, addresses))
    assert pdf(report).count(b"/Type /Page\n") >= 4


def test_a_report_of_many_batches_stays_small(tour):
    checked = tour[BATCHES]
    repeated = replace(checked, alone=checked.alone * 60, performances=checked.performances * 60)
    many = replace(tour, results={**tour.results, BATCHES: repeated})
    assert len(build_report(many, View()).html()) < 1_500_000


def test_a_report_of_one_class_has_its_unusual_rows(tour_files):
    analysis = analyse(Project((Source(tour_files[1]),), options=ReadOptions(label="")))
    page = build_report(analysis, View()).html().decode()
    assert "Most unusual rows" in page
    assert "Segment" in page


def test_the_users_text_is_no_markup(hostile_file):
    analysis = analyse(Project((Source(hostile_file),), (Source(hostile_file),)))
    page = build_report(analysis, View()).html().decode()
    assert not [
        tag for tag, attributes in tags(page) if tag in ("script", "i") or attributes.get("src") == "x"
    ]
    assert "&lt;script&gt;" in page

    scene = build_scene(analysis, View(plane=Plane("columns", ("<b>größe</b> & co", "種類"))))
    svg = ElementTree.fromstring(map_picture(scene, None, LIGHT, PictureSize(), svg=True))
    words = "".join(text.strip() for text in svg.itertext()).replace(" ", "")
    for expected in ("<b>größe</b>&co", "<imgsrc=x>", "<script>", "<i>odd&name.csv"):
        assert expected in words


def test_no_text_of_the_svg_is_under_another_items_clip(tour):
    svg = ElementTree.fromstring(map_picture(build_scene(tour, View()), None, LIGHT, PictureSize(), svg=True))
    clipped = [group for group in svg.iter() if "clip-path" in group.attrib]
    words = "".join(text for group in clipped for text in group.itertext())
    assert "compost" in "".join(svg.itertext())
    assert "compost (" not in words and "may lie apart" not in words
