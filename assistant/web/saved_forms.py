"""The forms of a saved question and of its schedules."""

from typing import Any

from django import forms
from django.utils import timezone
from django.utils.translation import gettext_lazy as _

from assistant.digests.dates import Pace, dates_in, moved
from assistant.digests.models import Kind, SavedQuestion, Schedule
from assistant.digests.saving import change_paces
from assistant.query import tree
from assistant.query.serial import from_json
from assistant.register.formats import format_day
from assistant.register.roles import Role


class QuestionForm(forms.ModelForm):
    shared_with = forms.MultipleChoiceField(
        label=_("Share with"),
        choices=[each for each in Role.choices if each[0] != Role.OPERATOR],
        required=False,
        widget=forms.CheckboxSelectMultiple,
        help_text=_("Each person gets an answer from the records that they may see."),
    )
    is_pinned = forms.BooleanField(label=_("Pin it to my overview"), required=False)

    class Meta:
        model = SavedQuestion
        fields = ["name", "shared_with"]
        help_texts = {"name": _("It is shown to those you share it with, and is in every mail and message.")}

    def __init__(self, data: Any, question: SavedQuestion, is_pinned: bool) -> None:
        super().__init__(data, instance=question, initial={"is_pinned": is_pinned}, label_suffix="")
        dates = dates_in(tuple(map(from_json, question.queries)), question.saved_on)
        for at, ((node, day), pace) in enumerate(zip(dates, map(Pace, question.paces), strict=True)):
            if isinstance(node, tree.Constant) or pace is not Pace.DAY:
                now = format_day(moved(day, pace, question.saved_on, timezone.localdate()))
                label = _("The date {day}").format(day=now)
                self.fields[f"pace_{at}"] = forms.ChoiceField(label=label, choices=Pace.choices, initial=pace)

    def save(self, commit: bool = True) -> SavedQuestion:
        question = self.instance
        change_paces(
            question, [self.cleaned_data.get(f"pace_{at}", was) for at, was in enumerate(question.paces)]
        )
        super().save()
        question.pin(question.author, self.cleaned_data["is_pinned"])
        return question


class ScheduleForm(forms.ModelForm):
    class Meta:
        model = Schedule
        fields = ["service", "address", "frequency", "weekday", "day", "at", "only_on_change"]
        widgets = {"at": forms.TimeInput({"type": "time"}, "%H:%M")}

    def __init__(self, data: Any, schedule: Schedule) -> None:
        # A webhook's address is its secret, and is never shown again.
        super().__init__(data, instance=schedule, initial={"address": ""}, label_suffix="")
        self.fields["at"].help_text = timezone.get_default_timezone_name()
        if schedule.kind != Kind.WEBHOOK:
            del self.fields["service"], self.fields["address"]
        elif schedule.pk:
            help_text = _("Leave it empty to keep the one at {host}.")
            self.fields["address"].help_text = help_text.format(host=schedule.host)

    def clean_address(self) -> str:
        return self.cleaned_data["address"] or self.instance.address
