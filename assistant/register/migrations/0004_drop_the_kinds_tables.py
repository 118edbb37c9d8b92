import django.db.models.deletion
from django.db import migrations, models

# Each before those that it links to.
KINDS = (
    "Decision IsmsChange ManagementReview TreatmentPlan RiskAcceptance Risk ActionPlan Requirement "
    "ComplianceAssessment Framework Measurement Indicator Issue Objective SupportAsset Supplier EssentialAsset Scope"
)


class Migration(migrations.Migration):
    dependencies = [("register", "0003_move_records")]
    operations = [
        migrations.AlterField(
            model_name="scopelimit",
            name="scope",
            field=models.ForeignKey(
                on_delete=django.db.models.deletion.PROTECT, related_name="+", to="register.record"
            ),
        ),
        migrations.AlterField(
            model_name="person",
            name="scopes",
            field=models.ManyToManyField(
                blank=True, related_name="+", through="register.ScopeLimit", to="register.record"
            ),
        ),
        *(migrations.DeleteModel(name=name) for name in KINDS.split()),
    ]
