from datetime import date, datetime

from django import template

from assistant.engine.sentence import size_of
from assistant.register.formats import format_day, format_number
from assistant.web.charts.bars import bars, stacked

register = template.Library()
register.filter("bars", bars)
register.filter("stacked", stacked)
register.filter("size", size_of)
register.filter("number", format_number)


@register.filter(expects_localtime=True)
def day(moment: date) -> str:
    return format_day(moment.date() if isinstance(moment, datetime) else moment)
