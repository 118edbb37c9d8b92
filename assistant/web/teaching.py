"""The form that says what an unknown word means: a list, a column, a value or a condition."""

from collections.abc import Callable
from functools import partial
from typing import Any

from django import forms
from django.utils.text import capfirst
from django.utils.translation import gettext as _

from assistant.planner.builtin.planner import BuiltInPlanner
from assistant.planner.plan import Question
from assistant.query import tree
from assistant.query.errors import NotUnderstood
from assistant.query.names import Names
from assistant.query.serial import to_json
from assistant.register.access import may_read, visible
from assistant.register.catalog import Catalog
from assistant.register.models import Person

_MOST_VALUES = 40


class TeachingForm(forms.Form):
    def __init__(self, person: Person, initial: dict[str, str], data: Any = None):
        super().__init__(data, initial=initial, label_suffix="")
        self.person, self.catalog = person, Catalog.load()
        self.lessons: dict[str, tuple[str, Callable[[str], None]]] = {}
        lists = [
            each
            for each in self.catalog.values()
            if may_read(person, each) and visible(person, each).exists()
        ]
        lists.sort(key=lambda each: each.name != initial["list"])
        options = [("", "–"), *((capfirst(each.plural), list(self._options(each))) for each in lists)]
        self.fields["word"] = forms.CharField(label=_("Word or phrase"), max_length=80)
        self.fields["meaning"] = forms.ChoiceField(
            label=_("It is another name for"), choices=options, required=False
        )
        self.fields["question"] = forms.CharField(
            label=_("Or it selects the same records as this question"),
            help_text=_("For instance: risks whose residual score is above the appetite limit"),
            required=False,
            max_length=500,
        )

    def _options(self, list_: Any) -> Any:
        names = Names(self.person)
        things = [(list_.name, _("The list itself"), list_)]
        for column in (c for c in list_.shown if c.heading or not list_.is_imported):
            things.append((f"{list_.name}.{column.key}", column.label, column))
            values = [v for v in names.values(column) if v.is_used] if not column.is_link else []
            things += [
                (
                    f"{list_.name}.{column.key}.{value.key}",
                    f"{column.label}: {column.value_label(value.key)}",
                    value,
                )
                for value in (values if len(values) <= _MOST_VALUES else ())
            ]
        for key, label, thing in things:
            self.lessons[key] = (list_.name, thing.names.append)
            yield key, label

    def clean(self) -> Any:
        data = self.cleaned_data
        if not self.errors and bool(data["meaning"]) == bool(data["question"]):
            raise forms.ValidationError(_("Choose a meaning, or type a question."))
        if not self.errors and data["question"]:
            try:
                query = self._query(data["question"])
            except NotUnderstood as error:
                self.add_error("question", error.message)
            else:
                conditions = self.catalog[query.list].conditions
                self.lessons[""] = (
                    query.list,
                    partial(_define, conditions, to_json(tree.selection_of(query))),
                )
        return data

    def _query(self, text: str) -> tree.Query:
        planner = BuiltInPlanner(self.person, Question(text=text))
        planner.plan()
        query, *others = planner.sure_queries
        if others or not tree.selection_of(query) or query.by:
            raise NotUnderstood(_("The question must select some of the records of one list."))
        return query

    def save(self) -> str:
        """Gives the name of the list that has learnt it."""
        list_name, learn = self.lessons[self.cleaned_data["meaning"]]
        learn(self.cleaned_data["word"])
        self.catalog.save()
        return list_name


def _define(conditions: dict[str, Any], condition: Any, words: str) -> None:
    conditions[words] = condition
