"""Whether an answer is right, by the rules of ops/questions/README.md."""

import sqlite3
from collections.abc import Iterable, Iterator
from datetime import date
from typing import Any

Json = dict[str, Any]
Row = tuple[Any, ...]
_ROUNDING = 0.051


def verdict(case: Json, answer: Json, tables: sqlite3.Connection, today: date) -> str:
    if case["type"] == "decline":
        return "wrong" if answer["outcome"] == "answered" else "right"
    if answer["outcome"] == "not_understood":
        return "declined"
    rows = tables.execute(case["sql"], {"today": today.isoformat()}).fetchall()
    is_mentioned = case.get("mention", "").casefold() in answer["summary"].casefold()
    return (
        "right" if answer["results"] and is_mentioned and _agrees(case, answer["results"], rows) else "wrong"
    )


def _agrees(case: Json, results: list[Json], rows: list[Row]) -> bool:
    last = results[-1]
    match case["type"]:
        case "records":
            return _lists([last], rows)
        case "across":
            return _lists(results, rows)
        case "top":
            return _ranks(last["records"], rows, case.get("n"))
        case "groups":
            width = case.get("by", 1)
            turned = [(*row[:width][::-1], *row[width:]) for row in rows]
            return any(_groups(last, each, width, case.get("n")) for each in (rows, turned))
        case "figures":
            counts = [group["count"] for group in last["groups"]] if rows[0][1:] else []
            return _holds([*counts, *(n for each in results for n in _numbers(each, "total"))], rows[0])
        case "yes_no":
            return [n for n in _numbers(last, "total") if isinstance(n, bool)] == [bool(rows[0][0])]
    return any(card["reference"] == row[0] for each in results for card in each["records"] for row in rows)


def _lists(results: list[Json], rows: list[Row]) -> bool:
    cells = {reference: rest for reference, *rest in rows}
    cards = [card for result in results for card in result["records"]]
    if sum(result["total"] for result in results) != len(cells) or bool(cards) != bool(rows):
        return False
    return all(card["reference"] in cells and _shows(card, cells[card["reference"]]) for card in cards)


def _ranks(cards: list[Json], rows: list[Row], first: int | None) -> bool:
    if not first:
        return [card["reference"] for card in cards[: len(rows)]] == [row[0] for row in rows]
    keys = {row[0]: row[1] for row in rows}
    return [keys.get(card["reference"]) for card in cards[:first]] == [row[1] for row in rows[:first]]


def _groups(result: Json, rows: list[Row], width: int, first: int | None) -> bool:
    has_blanks = any(None in row[:width] for row in rows)
    paths = [p for p in _paths(result["groups"]) if has_blanks or all(g["value"] is not None for g in p)]
    found = [next((row for row in rows if _is_its_row(path, row, width)), None) for path in paths]
    if first:
        return [row and row[width] for row in found[:first]] == [row[width] for row in rows[:first]]
    return set(found) == set(rows)


def _paths(groups: list[Json]) -> Iterator[list[Json]]:
    for group in groups:
        yield from ([group, *inner] for inner in list(_paths(group["groups"])) or [[]])


def _is_its_row(path: list[Json], row: Row, width: int) -> bool:
    named = (_holds([group["value"], group["label"]], [key]) for group, key in zip(path, row, strict=False))
    return len(path) == width and all(named) and _holds(_numbers(path[-1], "count"), row[width:])


def _shows(card: Json, cells: Iterable[Any]) -> bool:
    facts = [fact[part] for fact in card["facts"] for part in ("value", "text")]
    return _holds([card["reference"], card["title"], *facts], filter(None, cells))


def _numbers(part: Json, count: str) -> list[Any]:
    return [part[count], *(figure["value"] for figure in part["figures"])]


def _holds(given: list[Any], wanted: Iterable[Any]) -> bool:
    return all(any(_is_same(each, value) for each in given) for value in wanted)


def _is_same(given: Any, wanted: Any) -> bool:
    try:
        return abs(float(given) - float(wanted)) < _ROUNDING
    except (TypeError, ValueError):
        return str(given).casefold() == str(wanted).casefold()
