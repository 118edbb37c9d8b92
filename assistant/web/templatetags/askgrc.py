from django import template

from assistant.register.display import format_number
from assistant.web import charts

register = template.Library()
register.filter("bars", charts.bars)
register.filter("stacked", charts.stacked)
register.filter("number", format_number)
