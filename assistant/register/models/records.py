"""The kinds of record. Tools, filters, cards, pages and import columns are all derived from these."""

from django.db import models
from django.db.models.functions import Coalesce

from assistant.register.fields import Choice, day, link, number, percent, severity, text
from assistant.register.kinds import kind
from assistant.register.models.base import Record

REVIEWS = "reports.management_review.read"


@kind("scopes", prefix="SCOPE", permission="context.scope.read", card=("status", "owner", "parent"))
class Scope(Record):
    status = Choice("draft", "active", finished=("archived",))
    parent = link("self")


@kind(
    "management_reviews",
    prefix="MR",
    permission=REVIEWS,
    card=("status", "owner", "planned_date", "held_date"),
    happened="held_date",
)
class ManagementReview(Record):
    status = Choice("planned", "in_preparation", finished=("held", "closed", "cancelled"))
    planned_date = day()
    held_date = day()


@kind(
    "decisions",
    prefix="DEC",
    permission=REVIEWS,
    card=("status", "priority", "owner", "due_date"),
    parent="review",
    due="due_date",
)
class Decision(Record):
    review = link("ManagementReview")
    status = Choice("pending", "ongoing", finished=("completed", "cancelled"))
    priority = severity()
    due_date = day()


@kind(
    "isms_changes",
    prefix="CHG",
    permission=REVIEWS,
    card=("status", "change_type", "owner", "due_date"),
    parent="review",
    due="due_date",
)
class IsmsChange(Record):
    review = link("ManagementReview")
    status = Choice("proposed", "approved", finished=("implemented", "rejected"))
    change_type = Choice("scope", "policy", "control", "organization", "resource")
    due_date = day()


@kind(
    "risks",
    prefix="RISK",
    permission="risks.risk.read",
    card=("status", "priority", "level", "owner", "review_date"),
    due="review_date",
    rank="level",
)
class Risk(Record):
    status = Choice(
        *("identified", "analyzed", "evaluated", "treatment_planned", "treatment_in_progress", "monitoring"),
        finished=("treated", "accepted", "closed"),
    )
    priority = severity()
    likelihood = number()
    impact = number()
    level = number()
    level_in_force = models.GeneratedField(
        expression=Coalesce("level", models.F("likelihood") * models.F("impact")),
        output_field=models.FloatField(),
        db_persist=True,
        null=True,
    )
    treatment_decision = Choice("mitigate", "accept", "transfer", "avoid")
    review_date = day()
    supplier = link("Supplier")
    asset = link("EssentialAsset")


@kind(
    "treatment_plans",
    prefix="TP",
    permission="risks.treatment.read",
    card=("status", "progress", "owner", "due_date", "risk"),
    parent="risk",
    due="due_date",
)
class TreatmentPlan(Record):
    risk = link("Risk")
    status = Choice("planned", "in_progress", finished=("completed", "cancelled"))
    due_date = day()
    progress = percent()


@kind(
    "risk_acceptances",
    prefix="ACC",
    permission="risks.acceptance.read",
    card=("status", "owner", "valid_until", "risk"),
    parent="risk",
    expiry="valid_until",
)
class RiskAcceptance(Record):
    risk = link("Risk")
    status = Choice("active", "renewed", finished=("expired", "revoked"))
    valid_until = day()


@kind(
    "action_plans",
    prefix="AP",
    permission="compliance.action_plan.read",
    card=("status", "priority", "progress", "owner", "due_date"),
    due="due_date",
)
class ActionPlan(Record):
    status = Choice(
        *("new", "to_define", "to_validate", "to_implement", "implementation_to_validate"),
        finished=("validated", "closed", "cancelled"),
    )
    priority = severity()
    due_date = day()
    progress = percent()
    requirement = link("Requirement")


@kind("frameworks", prefix="FW", permission="compliance.framework.read", card=("status", "version", "owner"))
class Framework(Record):
    status = Choice("draft", "active", "under_review", finished=("deprecated", "archived"))
    version = text()


@kind(
    "requirements",
    prefix="REQ",
    permission="compliance.requirement.read",
    card=("status", "number", "owner", "framework"),
    parent="framework",
)
class Requirement(Record):
    status = Choice("not_assessed", "compliant", "partially_compliant", "non_compliant", "not_applicable")
    framework = link("Framework")
    number = text()
    guidance = text()

    class Meta(Record.Meta):
        constraints = [
            models.UniqueConstraint(
                fields=["framework", "number"], condition=~models.Q(number=""), name="number_once_a_framework"
            )
        ]


@kind(
    "compliance_assessments",
    prefix="CA",
    permission="compliance.assessment.read",
    card=("status", "compliance_level", "owner", "end_date", "framework"),
    happened="end_date",
)
class ComplianceAssessment(Record):
    status = Choice("draft", "planned", "in_progress", finished=("completed", "closed", "cancelled"))
    framework = link("Framework")
    end_date = day()
    compliance_level = percent()


@kind(
    "indicators",
    prefix="IND",
    permission="context.indicator.read",
    card=("status", "type", "target", "unit", "owner"),
)
class Indicator(Record):
    status = Choice("draft", "active", finished=("inactive",))
    type = Choice("organizational", "technical")
    unit = text()
    target = number()


@kind(
    "measurements",
    prefix="MEAS",
    permission="context.indicator.read",
    card=("value", "date", "indicator"),
    parent="indicator",
    happened="date",
    rank="value",
)
class Measurement(Record):
    indicator = link("Indicator")
    value = number()
    date = day()


@kind("issues", prefix="ISS", permission="context.issue.read", card=("status", "type", "owner"))
class Issue(Record):
    status = Choice("identified", "active", "monitored", finished=("closed",))
    type = Choice("internal", "external")


@kind(
    "objectives",
    prefix="OBJ",
    permission="context.objective.read",
    card=("status", "progress", "owner", "due_date"),
    due="due_date",
)
class Objective(Record):
    status = Choice("draft", "active", finished=("achieved", "not_achieved", "cancelled"))
    due_date = day()
    progress = percent()


@kind(
    "suppliers",
    prefix="SUP",
    permission="assets.supplier.read",
    card=("status", "criticality", "country", "owner", "contract_end_date"),
    expiry="contract_end_date",
)
class Supplier(Record):
    status = Choice("active", "under_evaluation", "suspended", finished=("archived",))
    criticality = severity()
    category = text()
    country = text()
    contract_end_date = day()


@kind(
    "essential_assets",
    prefix="EA",
    permission="assets.essential_asset.read",
    card=("status", "criticality", "type", "owner"),
)
class EssentialAsset(Record):
    status = Choice("identified", "active", "under_review", finished=("decommissioned",))
    type = Choice("business_process", "information")
    criticality = severity()


@kind(
    "support_assets",
    prefix="SA",
    permission="assets.support_asset.read",
    card=("status", "type", "owner", "end_of_life_date"),
    expiry="end_of_life_date",
)
class SupportAsset(Record):
    status = Choice(
        "in_stock", "deployed", "active", "under_maintenance", finished=("decommissioned", "disposed")
    )
    type = Choice("hardware", "software", "network", "person", "service", "paper")
    supplier = link("Supplier")
    end_of_life_date = day()
