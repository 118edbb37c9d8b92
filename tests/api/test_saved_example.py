from tests.api.test_examples import pytestmark, run  # noqa: F401


def test_the_example_saves_runs_and_schedules_a_question(server, examples):
    summary, next_at = run(server, examples("digests.md", "sh")).splitlines()
    assert "action plans match (overdue)" in summary
    assert "T08:00:00" in next_at
