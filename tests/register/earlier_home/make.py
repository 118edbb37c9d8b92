"""Makes home.json with the release that had a table for each kind (e782cf2).

From a checkout of it, with a new ASKGRC_HOME: `PYTHONPATH=. python PATH/make.py > PATH/home.json`.
Any arguments are imported first.
"""

import json
import os
import runpy
import sys
from importlib import import_module
from io import StringIO
from pathlib import Path

import django
from django.core.management import call_command

SHEETS = Path(__file__).parent / "sheets"
IMPORTS = {
    "scopes.csv": [],
    "people.csv": [],
    "Vendor list.csv": [],
    "Risk log.csv": ["--value", "status:Handled=closed", "--map", "Residual="],
    "Treatment plans.csv": [],
    "Complaints.csv": ["--kind", "issues", "--map", "Subject=title", "--map", "Raised by="],
    "guide.yaml": [],
}
CALLS = [
    {"tool": "list_risks", "arguments": {"status": "treated"}},
    {"tool": "list_risks", "arguments": {"owner": "me"}},
    {"tool": "list_risks", "arguments": {"level_min": 2.2}},
    {"tool": "list_risks", "arguments": {"supplier": "V-1"}},
    {"tool": "list_risks", "arguments": {"has": "treatment_plans"}},
    {"tool": "list_risk_treatment_plans", "arguments": {"overdue": True}},
    {"tool": "list_suppliers", "arguments": {"country": "Ireland", "criticality": "high"}},
    {"tool": "list_requirements", "arguments": {"search": "sauvegardes"}},
]
DUMPED = ["register", "exchange", "semantic", "api", "feedback", "policy", "jobs"]


def run(*arguments):
    out = StringIO()
    call_command(*map(str, arguments), stdout=out, stderr=StringIO())
    return out.getvalue()


def seen(username, call):
    result = json.loads(run("tool", "--as", username, json.dumps(call)))
    cards = sorted([card["reference"], card["title"], card["phi"], card["url"]] for card in result["records"])
    return result["error"] or cards


def rate_an_answer(person):
    jobs = import_module("assistant.jobs.models")
    request = {"text": "critical suppliers"}
    job = jobs.Job.objects.create(person=person, task="ask", request=request, deadline="2999-01-01T00:00Z")
    import_module("assistant.jobs.questions").answer_question(job.pk)
    import_module("assistant.feedback.recording").rate(person, job.pk, "down", "One is missing")


def main():
    django.setup()
    for path in sys.argv[1:]:
        run("import", path)
    for name, flags in IMPORTS.items():
        run("import", SHEETS / name, *flags)
    people = import_module("assistant.register.models").Person.objects
    rate_an_answer(people.get(username="ciso"))
    run("token", "lab")
    run("rebuild_semantic_index")
    tools = import_module("assistant.tools.catalog").REGISTER_TOOLS
    calls = [{"tool": name} for name in tools if name.startswith("list_")] + CALLS
    views = [
        [person.username, call, seen(person.username, call)] for person in people.all() for call in calls
    ]
    rows = json.loads(run("dumpdata", *DUMPED))
    views = [view for view in views if view[2]]
    rows_text, views_text = (",\n".join(map(json.dumps, items)) for items in (rows, views))
    print(f'{{"rows": [\n{rows_text}\n], "seen": [\n{views_text}\n]}}')


if __name__ == "__main__":
    os.environ |= {
        "DJANGO_SETTINGS_MODULE": "config.settings",
        "AI_ASSISTANT_MAX_RECORDS_PER_TOOL": "500",
        "AI_ASSISTANT_SEMANTIC_ENABLED": "true",
    }
    policy = {"ASKGRC_AI_ENVIRONMENT": "prod", "ASKGRC_AI_MODE": "managed_endpoint"}
    with runpy.run_path("tests/support/provider.py")["FakeProvider"]() as provider:
        os.environ |= provider.settings() | policy | {"ASKGRC_AI_DATA_SCOPE": "records"}
        main()
