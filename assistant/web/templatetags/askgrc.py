from django import template

from assistant.register.formats import format_number
from assistant.web import charts

register = template.Library()
register.filter("bars", charts.bars)
register.filter("stacked", charts.stacked)
register.filter("size", charts.size_text)
register.filter("number", format_number)
