"""Word's own charts: they stay sharp, and their data can be edited."""

from itertools import cycle
from typing import Any

from django.template.loader import render_to_string
from docx.opc.constants import CONTENT_TYPE, RELATIONSHIP_TYPE
from docx.opc.part import Part
from docx.oxml import parse_xml
from docx.shared import Mm
from openpyxl.utils import get_column_letter

from assistant.exchange.writing import write_rows
from assistant.reports.blocks import FONT, LINE, MUTED, Bars, Line
from assistant.reports.word.styles import WIDTH, plain

_FILLS = {"": "5560E0", "bad": "E06C65", "warn": "E5A23C", "good": "5CB88A"}
_GREYS = ("9AA2B8", "CDD2DE", "7F88E6", "B9BEF5")
_SHEET = "Data"


def add_bars(paragraph: Any, bars: Bars) -> None:
    is_stacked = len(bars.series) > 1
    greys = cycle(_GREYS)
    fills = [_FILLS[each.tone] if each.tone or not is_stacked else next(greys) for each in bars.series]
    height = Mm(14 + 9 * len(bars.labels) if is_stacked else 6 + 5.5 * len(bars.labels))
    points = [_FILLS[tone] for tone in bars.tones]
    _add(paragraph, bars, fills, WIDTH, height, is_line=False, is_stacked=is_stacked, points=points)


def add_line(paragraph: Any, line: Line) -> None:
    _add(paragraph, line, [_FILLS[each.tone] for each in line.series], Mm(86), Mm(48), is_line=True)


def _add(paragraph: Any, chart: Bars | Line, fills: list[str], width: int, height: int, **look: Any) -> None:
    document, package = paragraph.part, paragraph.part.package
    data = zip(chart.labels, *(each.values for each in chart.series), strict=True)
    workbook = Part(
        package.next_partname("/word/embeddings/data%d.xlsx"),
        CONTENT_TYPE.SML_SHEET,
        write_rows("xlsx", ["", *(each.name for each in chart.series)], data, _SHEET),
        package,
    )
    series = [
        {
            "name": each.name,
            "values": list(map(repr, each.values)),
            "fill": fill,
            "column": get_column_letter(at),
        }
        for at, (each, fill) in enumerate(zip(chart.series, fills, strict=True), 2)
    ]
    context = {
        "chart": chart,
        "series": series,
        "sheet": _SHEET,
        "muted": MUTED,
        "rule": LINE,
        "font": FONT,
        **look,
    }
    xml = plain(render_to_string("reports/chart.xml", context)).encode()
    part = Part(package.next_partname("/word/charts/chart%d.xml"), CONTENT_TYPE.DML_CHART, xml, package)
    part.load_rel(RELATIONSHIP_TYPE.PACKAGE, workbook, "rId1")
    place = {"id": document.next_id, "relation": document.relate_to(part, RELATIONSHIP_TYPE.CHART)}
    frame = render_to_string(
        "reports/drawing.xml", place | {"chart": chart, "width": width, "height": height}
    )
    paragraph.add_run()._r.append(parse_xml(plain(frame)))
