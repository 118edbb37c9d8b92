"""The geometry of the charts. Templates draw it as SVG and tables, each with a text equivalent.

Lengths are given as text, so that no language writes them with a comma.
"""

from assistant.query import tree
from assistant.query.results import Group
from assistant.query.selection import Selection
from assistant.register.lists import List
from assistant.web.charts.heat_map import HeatMap, heat_map
from assistant.web.charts.line import Line, measurements_line, series_line
from assistant.web.charts.table import Table, cross_table

Chart = HeatMap | Line | Table


def of_records(selection: Selection) -> HeatMap | Line | None:
    if selection.list.name == "risks":
        return heat_map(selection)
    return measurements_line(selection) if selection.list.name == "measurements" else None


def of_groups(list_: List, query: tree.Query, groups: list[Group]) -> Table | Line | None:
    """Two groupings make a table, and a series over time a line. Other groups are bars."""
    if len(query.by) == 2 and groups:
        return cross_table(list_, query.by[1], groups)
    return series_line(query, groups) if query.by else None
