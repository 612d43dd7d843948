"""The report's content, which the HTML file and the PDF share."""

from base64 import b64encode
from collections.abc import Callable, Iterator, Sequence
from dataclasses import dataclass, replace
from functools import partial
from importlib.metadata import version
from operator import call

from jinja2 import Environment, StrictUndefined
from PySide6.QtCore import Qt
from PySide6.QtGui import QImage

from ellipsa import wording
from ellipsa.algorithms.common.progress import Progress, silent
from ellipsa.analysis.describing.comparison import ColumnComparison
from ellipsa.analysis.findings.partitions.regions import Traits
from ellipsa.analysis.result import Analysis
from ellipsa.analysis.verdicts import verdicts
from ellipsa.data.summary import describe
from ellipsa.plots.charts import ErrorCharts, TrendChart
from ellipsa.plots.comparison_chart import ComparisonChart
from ellipsa.plots.figure import Figure
from ellipsa.plots.theme import LIGHT
from ellipsa.project.project import reading_sentence
from ellipsa.project.view import Plane, View
from ellipsa.resources import FOLDER
from ellipsa.scene.scene import Scene, build_scene
from ellipsa.wording.legible import legible

from .picture import PictureSize, encoded, map_figure, to_image

PAGE_WIDTH = 680
# Past these counts, the rest are in the tables only, so that the file stays small enough to mail.
_MAX_PICTURED_DISJUNCTS = 20
_MAX_PICTURED_BATCHES = 30
_MAX_HTML_BYTES = 1_450_000
_WHOLE_MAP = PictureSize(PAGE_WIDTH, 500)
_FINDING_MAP = PictureSize(440, 320)
_CHART_WIDTH = 230
_SHRINKING = ((1, 80), (1, 60), (0.75, 70), (0.6, 60), (0.5, 50), (0.4, 30), (0.25, 20))  # scale, quality


@dataclass(frozen=True)
class Picture:
    image: QImage
    size: PictureSize


type Drawing = Callable[[], Picture]


@dataclass(frozen=True)
class Report:
    analysis: Analysis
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
            verdicts=verdicts(analysis),
            traits=Traits(analysis.dataset),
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
    drawings = {}
    for name, share, drawing in _drawings(analysis, view):
        progress(share)
        drawings[name] = on_main(drawing)
    return Report(analysis, drawings)


def _drawings(analysis: Analysis, view: View) -> Iterator[tuple[str, float, Drawing]]:
    """Each picture's name, how far along it comes, and how to draw it."""
    main = build_scene(analysis, View(plane=Plane() if view.plane.kind == "disjunct" else view.plane))
    batches = analysis.batches or ()
    yield "map", 0, partial(_map, main, _WHOLE_MAP)
    if analysis.memberships:
        membership = build_scene(analysis, replace(main.view, mode="membership"), previous=main)
        yield "membership", 0.1, partial(_map, membership, _WHOLE_MAP)
    if len(batches) > 1:
        yield "trend", 0.2, lambda: _picture(TrendChart(LIGHT, batches), PictureSize(PAGE_WIDTH, 150))
    if evaluation := analysis.evaluation:
        size = PictureSize(PAGE_WIDTH, 200)
        yield "errors", 0.2, lambda: _picture(ErrorCharts(LIGHT, evaluation.concentration), size)

    found = analysis.found[:_MAX_PICTURED_DISJUNCTS]
    for index, finding in enumerate(found):
        share = 0.2 + 0.4 * index / len(found)
        scene = build_scene(replace(analysis, regions=()), View(plane=Plane("disjunct", disjunct=index)))
        yield (
            f"disjunct-{index}",
            share,
            partial(
                _map,
                replace(scene, rings=tuple(ring for ring in scene.rings if ring.disjunct == index)),
                _FINDING_MAP,
            ),
        )
        yield f"disjunct-{index}-columns", share, partial(_chart, finding.comparisons)

    readable = [index for index, batch in enumerate(batches) if batch.batch]
    readable.sort(key=lambda index: (batches[index].verdict != "shifted", -batches[index].size))
    del readable[_MAX_PICTURED_BATCHES:]
    for done, index in enumerate(readable):
        share = 0.6 + 0.4 * done / len(readable)
        scene = build_scene(analysis, replace(main.view, batch=index), previous=main)
        yield f"batch-{index}", share, partial(_map, replace(scene, rings=()), _FINDING_MAP)
        yield f"batch-{index}-columns", share, partial(_chart, batches[index].comparisons)


def _map(scene: Scene, size: PictureSize) -> Picture:
    return _picture(map_figure(scene, None, LIGHT), size)


def _chart(comparisons: Sequence[ColumnComparison]) -> Picture:
    chart = ComparisonChart(LIGHT, comparisons)
    return _picture(chart, PictureSize(_CHART_WIDTH, chart.natural_height))


def _picture(figure: Figure, size: PictureSize) -> Picture:
    return Picture(to_image(figure, size), size)


def _data_address(image: QImage, scale: float, quality: int) -> str:
    smaller = image.scaledToWidth(round(scale * image.width()), Qt.TransformationMode.SmoothTransformation)
    return "data:image/webp;base64," + b64encode(encoded(smaller, "WEBP", quality)).decode()
