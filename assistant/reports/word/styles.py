"""The look of a document is all in its styles, so that its reader can restyle it in Word."""

import re
from typing import Any

from docx import Document
from docx.enum.style import WD_STYLE_TYPE
from docx.enum.text import WD_ALIGN_PARAGRAPH, WD_TAB_ALIGNMENT
from docx.opc.constants import RELATIONSHIP_TYPE
from docx.oxml import parse_xml
from docx.oxml.ns import nsdecls, qn
from docx.shared import Mm, Pt, RGBColor

from assistant.register.words import active_language
from assistant.reports.blocks import ACCENT, FONT, INKS, LINE, MUTED, WASH

WIDTH, CELL_SIZE = Mm(174), 8.5
TABLE, CELL, NUMBER, CENTRED = "Report Table", "Table Text", "Table Number", "Table Centred"
NOTE, FACT, CHART = "Note", "Fact", "Chart"

_LOCALES = {"en": "en-GB", "fr": "fr-FR"}
_NOT_FOR_XML = re.compile("[\x00-\x08\x0b-\x1f\ud800-\udfff\ufffe\uffff]")
_TABLE_STYLE = f"""
<w:style {nsdecls("w")} w:type="table" w:customStyle="1" w:styleId="ReportTable">
  <w:name w:val="{TABLE}"/><w:basedOn w:val="TableNormal"/>
  <w:tblPr>
    <w:tblBorders>
      <w:bottom w:val="single" w:sz="4" w:color="{LINE}"/>
      <w:insideH w:val="single" w:sz="4" w:color="{LINE}"/>
    </w:tblBorders>
    <w:tblCellMar>
      <w:top w:w="40" w:type="dxa"/><w:left w:w="70" w:type="dxa"/>
      <w:bottom w:w="40" w:type="dxa"/><w:right w:w="70" w:type="dxa"/>
    </w:tblCellMar>
  </w:tblPr>
  <w:tblStylePr w:type="firstRow">
    <w:rPr><w:b/></w:rPr><w:tcPr><w:shd w:val="clear" w:color="auto" w:fill="{WASH}"/></w:tcPr>
  </w:tblStylePr>
</w:style>"""


def plain(text: str) -> str:
    return _NOT_FOR_XML.sub(" ", text)


def element(name: str, **attributes: object) -> Any:
    made = parse_xml(f"<w:{name} {nsdecls('w')}/>")
    for key, value in attributes.items():
        made.set(qn(f"w:{key}"), str(value))
    return made


def blank_document() -> Any:
    document: Any = Document()
    page = document.sections[0]
    page.page_width, page.page_height = Mm(210), Mm(297)
    page.left_margin = page.right_margin = page.top_margin = (page.page_width - WIDTH) // 2
    page.bottom_margin, page.footer_distance = Mm(20), Mm(10)
    _modernise(document)
    styles = document.styles
    styles.element.append(parse_xml(_TABLE_STYLE))
    _style(styles, "Normal", 10, after=6).line_spacing = 1
    _style(styles, "Title", 24, ACCENT, after=8)
    _style(styles, "Subtitle", 14, MUTED, after=10)
    _style(styles, "Heading 1", 14, ACCENT, before=20, after=3)
    _style(styles, "Heading 2", 10.5, "191C27", before=12, after=4)
    _style(styles, NOTE, 9, MUTED, before=4, after=4)
    _style(styles, CHART, 10, after=2)
    _style(styles, CELL, CELL_SIZE)
    number = _style(styles, NUMBER, CELL_SIZE)
    number.alignment, number.right_indent = WD_ALIGN_PARAGRAPH.RIGHT, Pt(3)
    _style(styles, CENTRED, 10, before=3, after=3).alignment = WD_ALIGN_PARAGRAPH.CENTER
    _style(styles, "Body Text", 10, before=8, after=6)
    fact = _style(styles, FACT, 10, after=2)
    fact.left_indent, fact.first_line_indent = Mm(42), -Mm(42)
    footer = _style(styles, "Footer", 8, MUTED)
    footer.tab_stops.clear_all()
    footer.tab_stops.add_tab_stop(WIDTH, WD_TAB_ALIGNMENT.RIGHT)
    for tone, ink in INKS.items():
        font = styles.add_style(tone.title(), WD_STYLE_TYPE.CHARACTER).font
        font.color.rgb, font.bold = RGBColor.from_string(ink), tone == "bad"
    return document


def _style(styles: Any, name: str, size: float, ink: str = "", before: int = 0, after: int = 0) -> Any:
    if name not in styles:
        styles.add_style(name, WD_STYLE_TYPE.PARAGRAPH).base_style = styles["Normal"]
    style = styles[name]
    for themed in style.element.xpath("w:rPr/w:rFonts | w:rPr/w:spacing | w:pPr/w:pBdr"):
        themed.getparent().remove(themed)
    style.font.name, style.font.size, style.font.italic = FONT, Pt(size), None
    if ink:
        style.font.color.rgb = RGBColor.from_string(ink)
    style.paragraph_format.space_before, style.paragraph_format.space_after = Pt(before), Pt(after)
    return style.paragraph_format


def _modernise(document: Any) -> None:
    """python-docx starts from a file in American English and compatibility mode, with a thumbnail."""
    for language in document.styles.element.xpath("w:docDefaults//w:lang"):
        language.set(qn("w:val"), _LOCALES[active_language()])
    for mode in document.settings.element.xpath("//w:compatSetting[@w:name='compatibilityMode']"):
        mode.set(qn("w:val"), "15")
    relations = document.part.package.rels
    for key in [key for key, each in relations.items() if each.reltype == RELATIONSHIP_TYPE.THUMBNAIL]:
        del relations[key]
