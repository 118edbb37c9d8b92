"""Holding a model's plan against what the question clearly says.

Conditions are compared by the records that they select, so a plan may say the same thing in another way.
"""

from collections.abc import Iterator
from typing import Any

from django.db.models import QuerySet
from django.utils import timezone
from django.utils.translation import gettext as _

from assistant.planner import refusals
from assistant.planner.builtin.roles import Role
from assistant.planner.builtin.steps import SHAPING
from assistant.planner.model.findings import Findings
from assistant.planner.model.reply import Draft
from assistant.planner.plan import PLACEHOLDER, parent_steps
from assistant.query.errors import Denied, NotUnderstood
from assistant.query.results import Result
from assistant.register.kinds import KINDS, Kind
from assistant.tools.arguments import arguments_of
from assistant.tools.catalog import COMPLIANCE_SUMMARY
from assistant.tools.selection import Selection, select

_TOPIC = {"search", "query"}
_NO_RECORD = "00000000-0000-0000-0000-000000000000"

Arguments = dict[str, Any]


def check_plan(findings: Findings, draft: Draft, results: list[Result]) -> list[str]:
    """The notices to give with the answer. Raises NotUnderstood if it answers another question."""
    if findings.asks_for_a_change:
        raise refusals.read_only()
    parents = parent_steps(draft.steps)
    answers = [
        result for number, result in enumerate(results, 1) if number not in parents and not result.error
    ]
    if not answers or (findings.is_whole and draft.steps == findings.steps):
        return findings.notices

    if findings.kind not in {KINDS[result.kind or ""] for result in answers}:
        findings = _read_as_the_model_did(findings, KINDS[answers[-1].kind or ""])
    if findings.kind:
        _check_conditions(findings, answers, is_chained=bool(parents))
    return _check_leftovers(findings, draft, answers)


def _read_as_the_model_did(findings: Findings, kind: Kind) -> Findings:
    """The model lists another kind than was found. That is right only if other words can name it."""
    if not findings.is_whole:
        reread = findings.about(kind)
        ignored = (
            at
            for at, phrase in enumerate(findings.phrases)
            if phrase.meaning.kinds and phrase in reread.leftover and not findings.is_beside_a_leftover(at)
        )
        has_a_name = findings.leftover or kind in findings.named_kinds or not findings.named_kinds
        if has_a_name and (findings.kind is None or (reread.kind and next(ignored, None) is None)):
            return reread
    message = _("The model looked for {kinds}, which is not what you asked for.")
    raise NotUnderstood(message.format(kinds=kind.plural))


def _check_conditions(findings: Findings, answers: list[Result], is_chained: bool) -> None:
    """One step may answer the question, or several of one kind together."""
    assert findings.kind
    own = [result for result in answers if result.kind == findings.kind.name]
    # In "critical risks and suspended suppliers", a value may have been bound to the wrong kind.
    others = [] if findings.is_whole else [result for result in answers if result not in own]
    elsewhere = [value for result in others for value in result.arguments.values() if isinstance(value, list)]
    problems = []
    for candidates in [*([result] for result in own), *([own] if own[1:] else [])]:
        try:
            problem = next(_Comparison(findings, candidates, is_chained).problems(elsewhere), None)
        except Denied:
            problem = NotUnderstood(_("Your role does not let you read these records."))
        if problem is None:
            return
        problems.append(problem)
    raise problems[-1]


class _Comparison:
    def __init__(self, findings: Findings, results: list[Result], is_chained: bool):
        assert findings.kind
        self.findings, self.kind, self.results, self.is_chained = findings, findings.kind, results, is_chained
        self.known = arguments_of(self.kind)
        self.stated = self._grounded(findings.steps[-1].arguments)
        self.is_exact = findings.is_whole and not self.stated.keys() & _TOPIC

    def problems(self, elsewhere: list[Any]) -> Iterator[NotUnderstood]:
        stated, sure, first = self.stated, self.findings.sure_arguments(), self.results[0]
        if self.findings.steps[-1].tool == COMPLIANCE_SUMMARY and first.tool != COMPLIANCE_SUMMARY:
            yield _lacking(_("Compliance rate"))
        if self.is_exact and "order_by" in stated:
            if not self._has_the_same_head():
                yield _lacking(self._select(stated, "order_by").chips[-1].text)
            if "limit" in stated:
                return

        for name, value in self._filters(stated).items():
            is_excused = name not in sure and all(self._speaks_of(name, result) for result in self.results)
            if not (
                is_excused or value in elsewhere or self._is_optional(name) or self._is_honoured(name, value)
            ):
                yield _lacking(self._select({name: value}).chips[0].text)
        if not self.is_exact and "order_by" in sure and first.arguments.get("order_by") != sure["order_by"]:
            yield _lacking(self._select(sure, "order_by", filtered=False).chips[-1].text)
        column = None if "show" in sure or self.results[1:] else sure.get("group_by")
        if column and first.arguments.get("group_by") != column:
            yield _lacking(_("By {column}").format(column=self.kind.columns[column].label.lower()))

        if self.findings.is_whole and not self.is_exact:
            if not any(self.additions(result) or result.arguments.keys() & _TOPIC for result in self.results):
                yield _lacking(stated.get("query") or stated["search"])
        # The engine tells which parent a chain took, and that others matched.
        elif self.is_exact and not self.is_chained and self._leaves_records_out():
            added = [chip.text for chip in first.chips if chip.argument in self.additions(first)]
            message = _("The model added a condition that you did not ask for: {condition}.")
            yield NotUnderstood(message.format(condition="; ".join(added or first.reading)))

    def additions(self, result: Result) -> list[str]:
        return [
            name for name, value in self._filters(result.arguments).items() if self.stated.get(name) != value
        ]

    def _is_optional(self, name: str) -> bool:
        """A topic's words may be put otherwise, and "the last" needs no "until today"."""
        is_today = self.stated[name] == timezone.localdate().isoformat()
        return name in _TOPIC or (is_today and "order_by" in self.stated and not self.is_exact)

    def _is_honoured(self, name: str, value: Any) -> bool:
        wanted = self._select({name: value}).records

        def says_the_same(other: str, its_value: Any) -> bool:
            selected = self._select({other: its_value}).records
            return _is_within(selected, wanted) and _is_within(wanted, selected)

        def honours(result: Result) -> bool:
            arguments = self._filters(result.arguments)
            if name in arguments and not self.results[1:] and not self.is_exact:
                return says_the_same(name, arguments[name])
            if result.total:
                return _is_within(self._select(arguments).records, wanted)
            # Nothing is within anything, so here the condition has to be said.
            related = (each for each in arguments.items() if self._columns(each[0]) & self._columns(name))
            return self.is_chained or any(
                _is_within(self._select(dict([each])).records, wanted) for each in related
            )

        return all(map(honours, self.results))

    def _speaks_of(self, name: str, result: Result) -> bool:
        arguments = self._filters(result.arguments)
        is_searched = result.arguments.keys() & _TOPIC and not _is_a_choice(self.known[name].column)
        ordered = result.arguments.get("order_by", "").lstrip("-")
        used = {ordered, *(column for argument in arguments for column in self._columns(argument))}
        return bool(is_searched or self._columns(name) & used)

    def _columns(self, name: str) -> set[str]:
        due, expiry = self.kind.due or "", self.kind.expiry or ""
        states = {"open": {"status"}, "overdue": {"status", due}, "expired": {expiry}}
        column = self.known[name].column
        return {column.name} if column else {"reference"} if name == "id" else {name, *states.get(name, ())}

    def _has_the_same_head(self) -> bool:
        shown = [card.reference for card in self.results[0].records]
        ranked = self._select(self.stated, "order_by").records.values_list("reference", flat=True)
        asked, given = self.stated.get("limit", 1), self.results[0].arguments.get("limit")
        count = min(asked, len(shown) or 1)
        return shown[:count] == list(ranked[:count]) and (given is None or given >= asked)

    def _leaves_records_out(self) -> bool:
        missing = self._select(self.stated).records
        for result in self.results:
            missing = missing.exclude(pk__in=self._select(result.arguments).records.values("pk"))
        return missing.exists()

    def _filters(self, arguments: Arguments) -> Arguments:
        return {
            name: value for name, value in arguments.items() if name in self.known and name not in SHAPING
        }

    def _select(self, arguments: Arguments, *shaping: str, filtered: bool = True) -> Selection:
        kept = (self._filters(arguments) if filtered else {}) | {name: arguments[name] for name in shaping}
        return select(self.findings.reading.person, self.kind, kept)

    def _grounded(self, arguments: Arguments) -> Arguments:
        return {name: self._grounded_value(value) for name, value in arguments.items()}

    def _grounded_value(self, value: Any) -> Any:
        if isinstance(value, dict):
            return self._grounded(value)
        if not (isinstance(value, str) and (placeholder := PLACEHOLDER.fullmatch(value))):
            return value
        reading, parent = self.findings.reading, self.findings.steps[int(placeholder[1]) - 1]
        first = select(
            reading.person, reading.tools[parent.tool].kind, self._grounded(parent.arguments)
        ).records.first()
        return str(first.pk) if first else _NO_RECORD


def _check_leftovers(findings: Findings, draft: Draft, answers: list[Result]) -> list[str]:
    """Words that the vocabulary could not place must have become something, or be small talk."""
    if not findings.leftover:
        return []
    stated = findings.steps[-1].arguments if findings.steps else {}
    added = {
        name: value
        for result in answers
        for name, value in result.arguments.items()
        if name != "limit" and stated.get(name) != value
    }
    _check_searches(findings, answers)
    figures = [
        phrase.text
        for phrase in findings.leftover
        if phrase.meaning.number is not None and phrase.text.isdigit()
    ]
    if figures and not any(
        character.isdigit() for character in str([result.arguments for result in answers])
    ):
        raise refusals.unknown_words(figures)
    if added or answers[1:]:
        return []
    if conditions := [phrase.text for phrase in findings.unplaced_conditions]:
        raise refusals.unknown_words(conditions)
    if not findings.kind:
        return []
    if draft.small_talk is not None and (
        unused := [w for w in findings.unplaced if w not in draft.small_talk]
    ):
        raise refusals.unknown_words(unused)
    return [_("I took {words} to add no condition.").format(words=refusals.quoted(findings.unplaced))]


def _check_searches(findings: Findings, answers: list[Result]) -> None:
    """A weak model searches for what it does not understand, and "none" would be a wrong answer."""
    is_announced = any(
        p.meaning.quotation or (p.has(Role.ABOUT) and len(p.text) > 3) for p in findings.phrases
    )
    if not is_announced and any(not result.total and "search" in result.arguments for result in answers):
        raise refusals.unknown_words(findings.unplaced)


def _is_a_choice(column: Any) -> bool:
    return column is None or bool(column.values)


def _is_within(some: QuerySet[Any], others: QuerySet[Any]) -> bool:
    return not some.exclude(pk__in=others.values("pk")).exists()


def _lacking(condition: str) -> NotUnderstood:
    message = _("The model’s plan left out or changed part of your question: {condition}.")
    return NotUnderstood(message.format(condition=condition), [condition])
