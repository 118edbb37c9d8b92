"""Moves each kind's rows into the one table, as cells. `exchange.upgrade` then reads those cells."""

import re
import unicodedata
from itertools import islice

from django.db import migrations

KINDS = {
    "Scope": "scopes",
    "ManagementReview": "management_reviews",
    "Decision": "decisions",
    "IsmsChange": "isms_changes",
    "Risk": "risks",
    "TreatmentPlan": "treatment_plans",
    "RiskAcceptance": "risk_acceptances",
    "ActionPlan": "action_plans",
    "Framework": "frameworks",
    "Requirement": "requirements",
    "ComplianceAssessment": "compliance_assessments",
    "Indicator": "indicators",
    "Measurement": "measurements",
    "Issue": "issues",
    "Objective": "objectives",
    "Supplier": "suppliers",
    "EssentialAsset": "essential_assets",
    "SupportAsset": "support_assets",
}
NOT_COLUMNS = {"id", "owner_account", "extra", "sort_key", "title_key", "search_text", "level_in_force"}
RESERVED = "id search open overdue expired empty filled has lacks order_by group_by show limit offset page query"
AS_TYPED = " (as typed)"


def move(apps, schema_editor):
    for model_name, name in KINDS.items():
        old = apps.get_model("register", model_name)
        if old.objects.exists():
            move_kind(apps, old, name)


def move_kind(apps, old, name):
    Record, Link = apps.get_model("register", "Record"), apps.get_model("register", "Link")
    fields = {field.name: field for field in old._meta.fields if field.name not in NOT_COLUMNS}
    references = {
        key: dict(field.related_model.objects.values_list("pk", "reference"))
        for key, field in fields.items()
        if field.is_relation
    }
    own_keys, rows = {}, old.objects.order_by("sort_key").iterator()
    while batch := list(islice(rows, 1000)):
        records, links = [], []
        for row in batch:
            cells, earlier = {}, {}
            for key, field in fields.items():
                value, typed = getattr(row, field.attname), row.extra.get(key + AS_TYPED)
                if field.is_relation and value and key != "scope":
                    links.append(Link(source_id=row.pk, column=key, target_id=value))
                if typed and (field.is_relation or isinstance(value, float)):
                    earlier[key] = typed if field.is_relation else value
                cells[key] = typed or (references[key].get(value) if field.is_relation else text_of(value))
            for heading, text in row.extra.items():
                if heading.removesuffix(AS_TYPED) not in fields or not heading.endswith(AS_TYPED):
                    if heading not in own_keys:
                        own_keys[heading] = key_for(heading, {*fields, *own_keys.values()})
                    cells[own_keys[heading]] = text
            records.append(
                Record(
                    id=row.pk,
                    list=name,
                    scope_id=row.pk if name == "scopes" else row.scope_id,
                    own_scope_id=None if name == "scopes" else row.scope_id,
                    is_phi=row.sensitivity == "phi",
                    owner_account_id=row.owner_account_id,
                    reference=row.reference,
                    sort_key=row.sort_key,
                    title=row.title,
                    cells={key: text for key, text in cells.items() if text},
                    values=earlier,
                )
            )
        Record.objects.bulk_create(records)
        Link.objects.bulk_create(links)
    listed = apps.get_model("register", "ListRow").objects.create(name=name, awaits_upgrade=True)
    ColumnRow = apps.get_model("register", "ColumnRow")
    for heading, key in own_keys.items():
        typed = heading.removesuffix(" (extra)")
        ColumnRow.objects.create(list=listed, key=key, type="text", heading=heading if typed in own_keys else typed)


def text_of(value):
    if not isinstance(value, float):
        return str(value or "")
    text = repr(value).removesuffix(".0")
    # 1.234 could be read as thousands.
    return text + "0" if re.fullmatch(r"-?[1-9]\d{0,2}\.\d{3}", text) else text


def key_for(heading, taken):
    plain = unicodedata.normalize("NFKD", heading).encode("ascii", "ignore").decode().lower()
    name = "_".join(re.findall(r"[a-z0-9]+", plain))[:48].strip("_")
    key = name = name if name[:1].isalpha() else f"column_{name}".strip("_")
    count = 1
    while key in taken or key in RESERVED.split() or key == "source_sheet":
        count += 1
        key = f"{name}_{count}"
    return key


class Migration(migrations.Migration):
    dependencies = [("register", "0002_lists_and_records")]
    operations = [migrations.RunPython(move)]
