from collections.abc import Iterable
from io import BytesIO
from typing import Any

from django.utils import timezone

from assistant.reports import blocks
from assistant.reports.word.charts import add_bars, add_line
from assistant.reports.word.styles import CHART, FACT, NOTE, blank_document, element, plain
from assistant.reports.word.tables import add_matrix, add_table

_LONGEST_PROPERTY = 255


def as_word(front: blocks.Front, contents: Iterable[blocks.Block]) -> bytes:
    document = blank_document()
    _add_front(document, front)
    is_under_a_heading = False
    for block in contents:
        _add(document, block, is_under_a_heading)
        is_under_a_heading = isinstance(block, blocks.Heading)
    content = BytesIO()
    document.save(content)
    return content.getvalue()


def _add_front(document: Any, front: blocks.Front) -> None:
    properties = document.core_properties
    properties.title, properties.subject = front.title, plain(front.subtitle)[:_LONGEST_PROPERTY]
    properties.author = properties.last_modified_by = plain(front.author)
    properties.created = properties.modified = timezone.now()
    properties.comments = ""
    document.add_heading(front.title, 0)
    if front.subtitle:
        document.add_paragraph(plain(front.subtitle), "Subtitle")
    for label, text in front.facts:
        paragraph = document.add_paragraph(style=FACT)
        paragraph.add_run(label, "Strong")
        paragraph.add_run(f"\t{plain(text)}")
    footer = document.sections[0].footer.paragraphs[0]
    footer.add_run(f"{front.title}\t")
    _add_field(footer, "PAGE")
    footer.add_run(" / ")
    _add_field(footer, "NUMPAGES")


def _add_field(paragraph: Any, instruction: str) -> None:
    field = element("fldSimple", instr=instruction)
    field.append(paragraph.add_run("1")._r)
    paragraph._p.append(field)


def _add(document: Any, block: blocks.Block, is_under_a_heading: bool) -> None:
    if title := getattr(block, "title", ""):
        document.add_heading(plain(title), 2)
    match block:
        case blocks.Heading(text, starts_a_page):
            document.add_heading(plain(text), 1).paragraph_format.page_break_before = starts_a_page or None
        case blocks.Paragraph(text):
            document.add_paragraph(plain(text), "Body Text")
        case blocks.Note(text):
            document.add_paragraph(plain(text), NOTE).paragraph_format.keep_with_next = (
                is_under_a_heading or None
            )
        case blocks.Table():
            add_table(document, block)
        case blocks.Matrix():
            add_matrix(document, block)
        case blocks.Bars():
            add_bars(document.add_paragraph(style=CHART), block)
        case blocks.Lines(charts=charts):
            for at in range(0, len(charts), 2):
                paragraph = document.add_paragraph(style=CHART)
                for line in charts[at : at + 2]:
                    add_line(paragraph, line)
