"""The built-in kinds, as declared. `catalog` makes lists of them, beside the user's own."""

from dataclasses import dataclass, field
from enum import StrEnum


class ColumnRole(StrEnum):
    """What gives askgrc's own words a meaning on a list."""

    TITLE = "title"
    OWNER = "owner"
    STATUS = "status"
    DUE = "due"
    EXPIRY = "expiry"
    EVENT = "event"
    CLOSED = "closed"
    ACTIVE = "active"
    RANK = "rank"
    TARGET = "target"
    ACTUAL = "actual"


@dataclass(frozen=True)
class Declared:
    type: str
    values: tuple[str, ...] = ()
    finished: tuple[str, ...] = ()
    is_ranked: bool = False
    unit: str = ""
    target: str = ""
    yields: bool = False
    """Registers are older than it. One that has a column of this key and another type keeps that one."""


def choice(*values: str, finished: tuple[str, ...] = ()) -> Declared:
    return Declared("choice", values + finished, finished)


def link(target: str) -> Declared:
    return Declared("link", target=target)


TEXT, PROSE, DAY, NUMBER = map(Declared, ("text", "prose", "date", "number"))
PERCENT = Declared("number", unit="%")
SEVERITY = Declared("choice", ("low", "medium", "high", "critical"), is_ranked=True)

SHEET = "source_sheet"
OF_EVERY_LIST = {"reference": TEXT, "scope": link("scopes"), "sensitivity": choice("ordinary", "phi")}
OF_EVERY_KIND = {
    "reference": TEXT,
    "title": TEXT,
    "description": PROSE,
    "owner": Declared("person"),
} | OF_EVERY_LIST


@dataclass(frozen=True, eq=False)
class Kind:
    name: str
    prefix: str
    """Begins the references that askgrc makes up."""
    permission: str
    card: tuple[str, ...]
    """The columns that matter most, in order."""
    columns: dict[str, Declared]
    parent: str | None = None
    """The link whose record gives this one its scope and sensitivity."""
    roles: dict[str, str] = field(default_factory=dict)


KINDS: dict[str, Kind] = {}


def _kind(
    name: str,
    prefix: str,
    permission: str,
    card: str,
    columns: dict[str, Declared],
    parent: str | None = None,
    **roles: str,
) -> None:
    roles |= {role: role for role in ("title", "owner", "status") if role in OF_EVERY_KIND | columns}
    KINDS[name] = Kind(name, prefix, permission, tuple(card.split()), OF_EVERY_KIND | columns, parent, roles)


_REVIEWS = "reports.management_review.read"

_kind(
    "scopes",
    "SCOPE",
    "context.scope.read",
    "status owner parent",
    {"status": choice("draft", "active", finished=("archived",)), "parent": link("scopes")},
)
_kind(
    "management_reviews",
    "MR",
    _REVIEWS,
    "status owner planned_date held_date",
    {
        "status": choice("planned", "in_preparation", finished=("held", "closed", "cancelled")),
        "planned_date": DAY,
        "held_date": DAY,
    },
    event="held_date",
)
_kind(
    "decisions",
    "DEC",
    _REVIEWS,
    "status priority owner due_date",
    {
        "review": link("management_reviews"),
        "status": choice("pending", "ongoing", finished=("completed", "cancelled")),
        "priority": SEVERITY,
        "due_date": DAY,
    },
    parent="review",
    due="due_date",
)
_kind(
    "isms_changes",
    "CHG",
    _REVIEWS,
    "status change_type owner due_date",
    {
        "review": link("management_reviews"),
        "status": choice("proposed", "approved", finished=("implemented", "rejected")),
        "change_type": choice("scope", "policy", "control", "organization", "resource"),
        "due_date": DAY,
    },
    parent="review",
    due="due_date",
)
_kind(
    "risks",
    "RISK",
    "risks.risk.read",
    "status priority level owner review_date",
    {
        "status": choice(
            *("identified", "analyzed", "evaluated", "treatment_planned", "treatment_in_progress"),
            "monitoring",
            finished=("treated", "accepted", "closed"),
        ),
        "priority": SEVERITY,
        "likelihood": NUMBER,
        "impact": NUMBER,
        "level": NUMBER,
        "treatment_decision": choice("mitigate", "accept", "transfer", "avoid"),
        "review_date": DAY,
        "supplier": link("suppliers"),
        "asset": link("essential_assets"),
    },
    due="review_date",
    rank="level",
)
_kind(
    "treatment_plans",
    "TP",
    "risks.treatment.read",
    "status progress owner due_date risk",
    {
        "risk": link("risks"),
        "status": choice("planned", "in_progress", finished=("completed", "cancelled")),
        "due_date": DAY,
        "progress": PERCENT,
    },
    parent="risk",
    due="due_date",
)
_kind(
    "risk_acceptances",
    "ACC",
    "risks.acceptance.read",
    "status owner valid_until risk",
    {
        "risk": link("risks"),
        "status": choice("active", "renewed", finished=("expired", "revoked")),
        "valid_until": DAY,
    },
    parent="risk",
    expiry="valid_until",
)
_kind(
    "action_plans",
    "AP",
    "compliance.action_plan.read",
    "status priority progress owner due_date",
    {
        "status": choice(
            *("new", "to_define", "to_validate", "to_implement", "implementation_to_validate"),
            finished=("validated", "closed", "cancelled"),
        ),
        "priority": SEVERITY,
        "due_date": DAY,
        "progress": PERCENT,
        "requirement": link("requirements"),
    },
    due="due_date",
)
_kind(
    "frameworks",
    "FW",
    "compliance.framework.read",
    "status version owner",
    {
        "status": choice("draft", "active", "under_review", finished=("deprecated", "archived")),
        "version": TEXT,
    },
)
_kind(
    "requirements",
    "REQ",
    "compliance.requirement.read",
    "status number owner framework",
    {
        "status": choice(
            "not_assessed", "compliant", "partially_compliant", "non_compliant", "not_applicable"
        ),
        "framework": link("frameworks"),
        "number": TEXT,
        "guidance": PROSE,
        "justification": Declared("prose", yields=True),
        "evidence": Declared("prose", yields=True),
    },
    parent="framework",
)
_kind(
    "compliance_assessments",
    "CA",
    "compliance.assessment.read",
    "status compliance_level owner end_date framework",
    {
        "status": choice("draft", "planned", "in_progress", finished=("completed", "closed", "cancelled")),
        "framework": link("frameworks"),
        "end_date": DAY,
        "compliance_level": PERCENT,
    },
    event="end_date",
)
_kind(
    "indicators",
    "IND",
    "context.indicator.read",
    "status type target unit owner",
    {
        "status": choice("draft", "active", finished=("inactive",)),
        "type": choice("organizational", "technical"),
        "unit": choice(),
        "target": NUMBER,
        "better": choice("lower", "higher"),
    },
    target="target",
)
_kind(
    "measurements",
    "MEAS",
    "context.indicator.read",
    "value date indicator",
    {"indicator": link("indicators"), "value": NUMBER, "date": DAY},
    parent="indicator",
    event="date",
    rank="value",
)
_kind(
    "issues",
    "ISS",
    "context.issue.read",
    "status type owner",
    {
        "status": choice("identified", "active", "monitored", finished=("closed",)),
        "type": choice("internal", "external"),
    },
)
_kind(
    "objectives",
    "OBJ",
    "context.objective.read",
    "status progress owner due_date",
    {
        "status": choice("draft", "active", finished=("achieved", "not_achieved", "cancelled")),
        "due_date": DAY,
        "progress": PERCENT,
    },
    due="due_date",
)
_kind(
    "suppliers",
    "SUP",
    "assets.supplier.read",
    "status criticality country owner contract_end_date",
    {
        "status": choice("active", "under_evaluation", "suspended", finished=("archived",)),
        "criticality": SEVERITY,
        "category": choice(),
        "country": choice(),
        "contract_end_date": DAY,
    },
    expiry="contract_end_date",
)
_kind(
    "essential_assets",
    "EA",
    "assets.essential_asset.read",
    "status criticality type owner",
    {
        "status": choice("identified", "active", "under_review", finished=("decommissioned",)),
        "type": choice("business_process", "information"),
        "criticality": SEVERITY,
    },
)
_kind(
    "support_assets",
    "SA",
    "assets.support_asset.read",
    "status type owner end_of_life_date",
    {
        "status": choice(
            "in_stock", "deployed", "active", "under_maintenance", finished=("decommissioned", "disposed")
        ),
        "type": choice("hardware", "software", "network", "person", "service", "paper"),
        "supplier": link("suppliers"),
        "end_of_life_date": DAY,
    },
    expiry="end_of_life_date",
)
