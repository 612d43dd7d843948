"""The report's content, which the HTML file and the PDF share."""

from base64 import b64encode
from collections.abc import Callable, Iterator, Sequence
from dataclasses import dataclass, replace
from functools import partial
from importlib.metadata import version
from itertools import chain
from operator import call
from typing import Any, get_args

from jinja2 import Environment, StrictUndefined
from PySide6.QtCore import Qt
from PySide6.QtGui import QImage

from ellipsa import wording
from ellipsa.algorithms.common.progress import Progress, silent
from ellipsa.analysis.cards import Block, Card, Illustration, Verdict
from ellipsa.analysis.contract import Kind, Question
from ellipsa.analysis.describing.comparison import ColumnComparison
from ellipsa.analysis.findings.partitions import PARTITIONS
from ellipsa.analysis.result import Analysis
from ellipsa.data.summary import describe
from ellipsa.plots.charts import chart_of
from ellipsa.plots.comparison_chart import ComparisonChart
from ellipsa.plots.figure import Figure
from ellipsa.plots.theme import LIGHT
from ellipsa.project.project import reading_sentence
from ellipsa.project.view import CardId, ColourBy, Plane, View
from ellipsa.resources import FOLDER
from ellipsa.scene.scene import Scene, build_scene
from ellipsa.scene.selection import Selection, card_selection
from ellipsa.wording.legible import legible
from ellipsa.wording.severity import MARKS

from .picture import PictureSize, encoded, map_figure, to_image

PAGE_WIDTH = 680
# Past these counts, a kind's cards go without pictures and then unlisted, so that the file can be mailed.
_MAX_PICTURED = 10
_MAX_CARDS = 100
_MAX_HTML_BYTES = 1_450_000
_WIDE_MAP = PictureSize(PAGE_WIDTH, 420)
_FINDING_MAP = PictureSize(390, 260)
_CHART_WIDTH = 270
_FIRST_PAGE = 915
"""The pixels that the first page has for its headlines and its map."""
_LINE, _LETTERS_A_LINE = 16, 82
_FIRST_MAP_HEIGHTS = (300, 520)
_SHRINKING = ((1, 80), (1, 60), (0.75, 70), (0.6, 60), (0.5, 50), (0.4, 30), (0.25, 20))  # scale, quality


@dataclass(frozen=True)
class Picture:
    image: QImage
    size: PictureSize


type Drawing = Callable[[], Picture]


@dataclass(frozen=True)
class ReportSection:
    kind: Kind[Any]
    verdicts: Sequence[Verdict]
    """Those that neither the first page nor its cards have told."""
    blocks: Sequence[Block]
    cards: Sequence[Card]


@dataclass(frozen=True)
class Report:
    analysis: Analysis
    sections: Sequence[ReportSection]
    pictures: dict[str, Picture]

    def markup(self, source: Callable[[str], str], for_print: bool) -> str:
        """`source` gives the address of the picture with a name."""
        environment = Environment(
            autoescape=True, undefined=StrictUndefined, trim_blocks=True, lstrip_blocks=True
        )
        environment.filters |= {
            name: getattr(wording, name) for name in ("number", "percent", "p_value", "count", "shortened")
        }
        analysis = self.analysis
        page = environment.from_string((FOLDER / "report.html").read_text("utf-8")).render(
            analysis=analysis,
            dataset=analysis.dataset,
            data=describe(analysis.dataset),
            sections=self.sections,
            marks=MARKS,
            max_cards=_MAX_CARDS,
            partitions=analysis.get(PARTITIONS),
            reading=reading_sentence(analysis.dataset.table.reading),
            pictures=self.pictures,
            source=source,
            for_print=for_print,
            version=version("ellipsa"),
        )
        return legible(page)

    def html(self) -> bytes:
        """One offline file, with the sharpest pictures that keep it under the size limit."""
        for scale, quality in _SHRINKING:
            sources = {name: _data_address(p.image, scale, quality) for name, p in self.pictures.items()}
            page = self.markup(sources.__getitem__, for_print=False).encode()
            if len(page) <= _MAX_HTML_BYTES:
                break
        return page


def build_report(
    analysis: Analysis, view: View, progress: Progress = silent, on_main: Callable[[Drawing], Picture] = call
) -> Report:
    """The main map is in the plane of `view`. A worker thread passes `on_main`, which must do the drawing."""
    chosen = view.plane.card is not None or view.plane.region is not None
    main = build_scene(analysis, View() if chosen else View(plane=view.plane, colour=view.colour))
    sections = _sections(analysis)
    pictures = {"map": on_main(partial(_map, main, PictureSize(PAGE_WIDTH, _room_for_map(analysis))))}
    for done, section in enumerate(sections):
        for name, drawing in chain(_illustrations(section, main), _card_pictures(section, main)):
            progress(done / len(sections))
            pictures[f"{section.kind.name}-{name}"] = on_main(drawing)
    return Report(analysis, sections, pictures)


def _sections(analysis: Analysis) -> list[ReportSection]:
    """Question by question, and within each the most serious first."""
    headlines = [verdict for verdicts in analysis.headlines.values() for verdict in verdicts]
    questions, ranked = get_args(Question.__value__), []
    for kind, found in analysis.findings.items():
        verdicts, blocks = analysis.verdicts_of(kind), found.blocks()
        cards = [card for card in found.cards() if not card.folded_under]
        untold = [v for v in verdicts if v not in headlines and not cards and v.text not in blocks]
        if untold or blocks or cards:
            rank = min(map(Verdict.rank, verdicts or [Verdict("", "")]))
            ranked.append(
                ((questions.index(kind.question), rank), ReportSection(kind, untold, blocks, cards))
            )
    return [section for _, section in sorted(ranked, key=lambda entry: entry[0])]


def _room_for_map(analysis: Analysis) -> int:
    """What the headlines leave of the first page."""
    texts = [
        text for some in analysis.headlines.values() for v in some for text in (v.text, v.advice) if text
    ]
    lines = sum(len(text) // _LETTERS_A_LINE + 1.4 for text in texts) + 2 * len(analysis.headlines)
    return min(max(round(_FIRST_PAGE - _LINE * lines), _FIRST_MAP_HEIGHTS[0]), _FIRST_MAP_HEIGHTS[1])


def _illustrations(section: ReportSection, main: Scene) -> Iterator[tuple[str, Drawing]]:
    for place, block in enumerate(section.blocks):
        match block:
            case Illustration(View() as view):
                scene = build_scene(main.analysis, replace(view, plane=main.view.plane), previous=main)
                yield f"block-{place}", partial(_map, scene, _WIDE_MAP)
            case Illustration(data):
                yield f"block-{place}", partial(_wide_chart, data)


def _card_pictures(section: ReportSection, main: Scene) -> Iterator[tuple[str, Drawing]]:
    heaviest = sorted(enumerate(section.cards), key=lambda entry: -entry[1].weight)[:_MAX_PICTURED]
    for index, card in heaviest:
        if card.severity == "good":
            continue
        if card.batch is not None or card.plane is not None:
            name = CardId(section.kind.name, index)
            on_card = View(plane=Plane("card", card=name), colour=ColourBy.named(card.colour_by or "class"))
            view = on_card if card.batch is None else replace(main.view, batch=card.batch)
            scene = build_scene(main.analysis, view, previous=main, outlined=False)
            alone = replace(scene, rings=tuple(ring for ring in scene.rings if ring.card == name))
            selection = None if card.ringed else card_selection(main.analysis, name)
            yield str(index), partial(_card_map, alone, selection)
        if card.comparisons:
            yield f"{index}-columns", partial(_chart, card.comparisons)


def _wide_chart(data: object) -> Picture:
    chart, height = chart_of(data, LIGHT)
    return _picture(chart, PictureSize(PAGE_WIDTH, height))


def _map(scene: Scene, size: PictureSize) -> Picture:
    return _picture(map_figure(scene, None, LIGHT, titled=False), size)


def _card_map(scene: Scene, selection: Selection | None) -> Picture:
    figure = map_figure(scene, selection, LIGHT, titled=False)
    figure.drop_title()
    return _picture(figure, _FINDING_MAP)


def _chart(comparisons: Sequence[ColumnComparison]) -> Picture:
    chart = ComparisonChart(LIGHT, comparisons)
    return _picture(chart, PictureSize(_CHART_WIDTH, chart.natural_height))


def _picture(figure: Figure, size: PictureSize) -> Picture:
    return Picture(to_image(figure, size), size)


def _data_address(image: QImage, scale: float, quality: int) -> str:
    smaller = image.scaledToWidth(round(scale * image.width()), Qt.TransformationMode.SmoothTransformation)
    return "data:image/webp;base64," + b64encode(encoded(smaller, "WEBP", quality)).decode()
