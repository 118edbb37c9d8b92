"""Pages and the palette as a person uses them, without a browser."""

import csv
import json
import re
from io import StringIO
from xml.etree.ElementTree import Element, SubElement

from django.test.html import parse_html

from assistant.jobs.questions import answer_question
from tests.support.register import signed_in


class Part:
    def __init__(self, element):
        self.element = element

    @classmethod
    def of(cls, response):
        def build(parent, node):
            if isinstance(node, str):
                SubElement(parent, "text").text = node
                return parent
            element = SubElement(parent, node.name or "root", {k: v or "" for k, v in node.attributes})
            for child in node.children:
                build(element, child)
            return parent

        return cls(build(Element("page"), parse_html(response.text.replace("<!doctype html>", ""))))

    def all(self, selector):
        """`tag`, `.class` or `tag.class`, and several of those for one within another."""
        first, _space, rest = selector.partition(" ")
        tag, _dot, name = first.partition(".")
        inside = self.element.iterfind(f".//{tag or '*'}")
        found = [Part(each) for each in inside if not name or name in each.get("class", "").split()]
        return [inner for each in found for inner in each.all(rest)] if rest else found

    def one(self, selector, containing=""):
        return next(each for each in self.all(selector) if containing in each.text)

    def texts(self, selector):
        return [each.text for each in self.all(selector)]

    def __getitem__(self, attribute):
        return self.element.get(attribute)

    @property
    def text(self):
        return " ".join(self.element.itertext())

    def fields(self):
        """What its form would send."""
        sent = {}
        for control in self.all("input"):
            if control["type"] not in ("checkbox", "radio") or control["checked"] is not None:
                sent.setdefault(control["name"], []).append(control["value"] or "")
        for menu in self.all("select"):
            sent[menu["name"]] = [
                each["value"] for each in menu.all("option") if each["selected"] is not None
            ]
        return sent

    def choice(self, label):
        """The name and value of the option with this label."""
        for menu in self.all("select"):
            for option in (each for each in menu.all("option") if each.text == label):
                return {menu["name"]: option["value"]}
        (box,) = next(each for each in self.all("label") if each.text == label).all("input")
        return {box["name"]: box["value"]}


class Visitor:
    def __init__(self, username="ciso", language="en"):
        self.client = signed_in(username)
        self.client.defaults["HTTP_ACCEPT_LANGUAGE"] = language

    def page(self, url, query=None):
        response = self.client.get(url, query)
        assert response.status_code == 200, url
        return Part.of(response)

    def count_at(self, url):
        return int(re.search(r'<span class="total">(\d+)</span></h1>', self.client.get(url).text)[1])

    def references_at(self, url, query=None):
        return re.findall(r'<td class="reference">([^<]+)', self.client.get(url, query).text)

    def download(self, url):
        return list(csv.DictReader(StringIO(self.client.get(url).content.decode("utf-8-sig"))))

    def ask(self, question, after=None, on=None):
        form = {"q": question, "previous": after["data-id"] if after else ""}
        form |= {"kind": on.list, "record": on.pk} if on else {}
        return self._answer("/api/assistant/ask/", form)

    def change(self, answer, chip, values=None):
        """`chip` is some of its text, and `values` are what differs from its form as it is."""
        form = answer.one("li.chip", chip).one("form")
        values = form.choice(values) if isinstance(values, str) else values or {}
        return self._answer(form["hx-post"], form.fields() | values)

    def remove(self, answer, chip):
        return self.press(answer.one("li.chip", chip).one("button.remove"))

    def press(self, button):
        return self._answer(button["hx-post"], json.loads(button["hx-vals"]))

    def _answer(self, url, form):
        response = self.client.post(url, form)
        assert response.status_code == 200
        answer = Part.of(response).one(".answer")
        if answer["data-stage"] == "over":
            return answer
        answer_question(answer["data-id"])
        return self.page(answer["data-url"]).one(".answer")


def cards(answer):
    return answer.texts(".card .reference")


def chips(answer):
    return [(chip.all("summary") or chip.all("span"))[0].text for chip in answer.all("li.chip")]


def see_all(answer):
    return answer.one(".result-foot a")["href"]


def export_of(answer):
    return answer.all(".result-foot a")[1]["href"]
