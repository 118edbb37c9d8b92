"""The form that says what an unknown word means: a list, a column, a value or a condition."""

from collections.abc import Iterator

from django import forms
from django.http import QueryDict
from django.utils.text import capfirst
from django.utils.translation import gettext as _

from assistant.planner.builtin.planner import BuiltInPlanner
from assistant.planner.plan import Question
from assistant.query import tree
from assistant.query.errors import NotUnderstood
from assistant.query.names import Names
from assistant.query.serial import to_json
from assistant.register.access import readable_lists, visible
from assistant.register.catalog import Catalog
from assistant.register.lists import Column, List, Value
from assistant.register.models import Person
from assistant.register.text import name_key

_MOST_VALUES = 40


class TeachingForm(forms.Form):
    """A meaning is `list`, `list.column` or `list.column.value`, by their keys."""

    def __init__(self, person: Person, initial: dict[str, str], data: QueryDict | None = None):
        super().__init__(data, initial=initial, label_suffix="")
        self.person, self.names = person, Names(person)
        self.query: tree.Query | None = None
        lists = [each for each in readable_lists(person) if visible(person, each).exists()]
        lists.sort(key=lambda each: each.name != initial["list"])
        groups = [(capfirst(each.plural), list(self._meanings(each))) for each in lists]
        self.fields["word"] = forms.CharField(label=_("Word or phrase"), max_length=80)
        self.fields["meaning"] = forms.ChoiceField(
            label=_("It is another name for"), choices=[("", "–"), *groups], required=False
        )
        self.fields["question"] = forms.CharField(
            label=_("Or it selects the same records as this question"),
            help_text=_("For instance: risks whose residual score is above the appetite limit"),
            required=False,
            max_length=500,
        )

    def _meanings(self, list_: List) -> Iterator[tuple[str, str]]:
        yield list_.name, _("The list “{list}”").format(list=capfirst(list_.plural))
        for column in list_.in_use:
            yield f"{list_.name}.{column.key}", column.label
            values = [] if column.is_link else [each for each in self.names.values(column) if each.is_used]
            for value in values if len(values) <= _MOST_VALUES else ():
                label = _("{column}: {value}").format(
                    column=column.label, value=column.value_label(value.key)
                )
                yield f"{list_.name}.{column.key}.{value.key}", label

    def clean_word(self) -> str:
        word = " ".join(self.cleaned_data["word"].split())
        if not name_key(word) or ";" in word:
            raise forms.ValidationError(_("Type one word or phrase."))
        return word

    def clean(self) -> None:
        data = self.cleaned_data
        if self.errors:
            return
        if bool(data["meaning"]) == bool(data["question"]):
            self.add_error(None, _("Choose a meaning, or type a question."))
        elif data["question"]:
            try:
                self.query = self._query(data["question"])
            except NotUnderstood as error:
                self.add_error("question", error.message)

    def _query(self, text: str) -> tree.Query:
        planner = BuiltInPlanner(self.person, Question(text=text))
        planner.plan()
        queries = planner.sure_queries
        if len(queries) != 1 or queries[0].by or not tree.selection_of(queries[0]):
            raise NotUnderstood(_("The question must select some of the records of one list."))
        return queries[0]

    def save(self) -> str | None:
        """Gives the name of the list that has learnt it. None, with an error, if the meaning is gone."""
        catalog, word = Catalog.load(), self.cleaned_data["word"]
        list_name, *keys = (self.query.list if self.query else self.cleaned_data["meaning"]).split(".", 2)
        try:
            list_ = catalog[list_name]
            meant = _meant(list_, *keys)
        except KeyError:
            self.add_error(None, _("Choose a meaning, or type a question."))
            return None
        _forget(list_, word)
        if self.query:
            list_.conditions[word] = to_json(tree.selection_of(self.query))
        else:
            meant.names.append(word)
        catalog.save()
        return list_name


def _meant(list_: List, column: str = "", value: str = "") -> List | Column | Value:
    if not column:
        return list_
    return list_.columns[column].values[value] if value else list_.columns[column]


def _forget(list_: List, word: str) -> None:
    """On one list, a word has the meaning that it was taught last."""
    key, columns = name_key(word), list_.columns.values()
    values = (value for column in columns for value in column.values.values())
    things: list[List | Column | Value] = [list_, *columns, *values]
    for thing in things:
        thing.names = [name for name in thing.names if name_key(name) != key]
    list_.conditions = {words: each for words, each in list_.conditions.items() if name_key(words) != key}
