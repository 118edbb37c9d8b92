import json
import re
from datetime import UTC, datetime, time, timedelta
from itertools import pairwise
from zoneinfo import ZoneInfo

import pytest
from django.test import Client, override_settings
from hypothesis import given, settings
from hypothesis import strategies as st

from assistant.digests import delivery
from assistant.digests.models import Digest, Schedule
from assistant.policy.models import AuditEntry
from assistant.register.models import Person
from config import env
from tests.digests.desk import ACTIONS, SAVED, Desk, body, later, reimport
from tests.support.imports import record
from tests.support.register import person
from worker.locks import LockLost

CHANGED = ACTIONS.replace("Sophie Brennan,Open", "Sophie Brennan,Closed").replace("03-20", "03-04")


def audited():
    return list(AuditEntry.objects.order_by("pk").values_list("purpose", "outcome", "references"))


def test_a_digest_tells_what_is_new_and_gone_and_only_counts_phi(ciso, clock, mail):
    ciso.schedule(ciso.save("overdue chores", name="Late"))
    later(clock, hours=19)
    assert not mail.mails
    later(clock, hours=1)
    reimport(CHANGED)
    later(clock)
    first, second = mail.to("ciso@example.org")
    assert (first["Subject"], second["Subject"]) == (
        "[askgrc] Late: 3 Chores (more in askgrc)",
        "[askgrc] Late: 3 Chores, 1 new, 1 gone (more in askgrc)",
    )
    assert "since the last" not in body(first)
    assert "New since the last digest\n- C-4 Rotate the keys\n" in body(second)
    assert "Gone since the last digest\n- C-2 Renew the certificate\n" in body(second)
    assert "1 more in askgrc" in body(second)
    assert not re.search("C-3|Quéroult", body(first) + body(second))
    assert audited() == [("mail", "ok", ["C-1", "C-2", "C-5"]), ("mail", "ok", ["C-1", "C-4", "C-5", "C-2"])]
    assert "Quéroult" in ciso.page(re.search(r"Open it in askgrc: (\S+)", body(second))[1]).text


def test_the_subject_of_a_ranking_gives_no_count_as_its_answer(ciso, clock, mail):
    ciso.schedule(ciso.save("who owns the most chores?"))
    later(clock)

    assert "Monday's question: ranked over 5 " in mail.mails[0]["Subject"]


def test_no_word_or_figure_of_a_phi_record_is_mailed(ciso, clock, mail):
    for question in ('chores containing "Quéroult"', "total cost of chores", "chores by team"):
        ciso.schedule(ciso.save(question))
    later(clock)
    sent = "".join(each["Subject"] + body(each) for each in mail.mails)
    assert sent.count("1 more in askgrc") == 3
    assert "11,176" in sent
    assert not re.search("Quéroult|11,476|Care", sent)


def test_only_on_change_minds_records_and_figures_but_not_other_cells(ciso, clock, mail):
    ciso.schedule(ciso.save("total cost of open chores"), only_on_change=True)
    for content, mails in [
        (ACTIONS, 1),
        (ACTIONS.replace("keys", "key"), 1),
        (ACTIONS.replace("400", "41"), 2),
    ]:
        reimport(content)
        later(clock)
        assert len(mail.mails) == mails


def test_with_no_mail_server_it_shows_in_askgrc_with_present_rights(ciso, clock):
    ciso.schedule(ciso.save("overdue chores"))
    later(clock)
    reimport(CHANGED)
    later(clock)
    inbox = ciso.page("/digests/")
    assert "ASKGRC_MAIL_URL=" in inbox.text
    assert inbox.texts("td .tag") == ["In askgrc only"] * 2
    address = inbox.one("td a")["href"]
    assert "C-2" in ciso.page(address).one("section", "Gone since").text
    assert Desk("auditor").client.get(address).status_code == 404
    person("ciso").scopes.set([record("scopes", "SCOPE-3")])
    assert "C-2" not in ciso.page(address).text


def test_each_owner_is_reminded_of_their_own_records_in_their_language(ciso, clock, mail):
    Desk("contributor").client.post("/language/", {"language": "fr"})
    saved = ciso.save("overdue chores", shared_with=["auditor"])
    ciso.schedule(saved, "reminders")
    later(clock)
    sent = {each["To"]: body(each) for each in mail.mails}
    assert {to: re.findall(r"^- (C-\d)", text, re.M) for to, text in sent.items()} == {
        "contributor@example.org": ["C-1"],
        "sbrennan@example.org": ["C-2"],
    }
    assert "Claire Fontaine a programmé ce rappel" in sent["contributor@example.org"]
    owner = Desk("sbrennan")
    assert owner.page(owner.page("/digests/").one("td a")["href"]).texts(".card .reference") == ["C-2"]
    Desk("auditor").schedule(saved, "reminders", expect=403)


@pytest.mark.parametrize(
    "owners", ["Hélène Marchand; Sophie Brennan", "Contributor@example.org; sbrennan@example.org"]
)
def test_joint_owners_are_each_reminded_by_name_or_by_mail_address(ciso, clock, mail, owners):
    reimport(ACTIONS.replace("gateway,Hélène Marchand", f"gateway,{owners}"))
    ciso.schedule(ciso.save("overdue chores"), "reminders")
    later(clock)

    assert re.findall(r"^- (C-\d)", body(mail.to("contributor@example.org")[0]), re.M) == ["C-1"]
    assert "C-1" in ciso.ask("chores owned by Sophie Brennan").texts(".card .reference")


def test_a_record_that_now_rests_on_phi_has_not_gone(ciso, clock, mail):
    ciso.schedule(ciso.save("chores with a cost above the average cost"))
    sheet = ACTIONS.replace("Care,300", "Care,-9000")
    reimport(sheet.replace("SCOPE-3,phi", "SCOPE-3,ordinary"))
    later(clock)
    reimport(sheet)
    later(clock)

    assert "C-4" in body(mail.mails[0])
    assert "Gone since" not in body(mail.mails[1])


@pytest.mark.parametrize(
    ("question", "readers", "sheet", "missed"),
    [
        ("overdue chores", ["ciso"], ACTIONS, ["Hélène Marchand", "Sophie Brennan"]),
        ("chores with a cost over 9000", None, ACTIONS, ["Hélène Marchand"]),
        ("open chores", None, ACTIONS.replace("Brennan,Closed", "Brennan,Xyzzy"), ["Sophie Brennan"]),
    ],
    ids=["role", "scope", "unsettled status"],
)
def test_an_owner_who_gets_no_reminder_is_named_to_its_maker(ciso, clock, question, readers, sheet, missed):
    saved = ciso.save(question)
    ciso.schedule(saved, "reminders")
    reimport(sheet)
    if readers:
        Desk.let_read("chores", *readers)
    later(clock)
    assert ciso.page("/digests/").texts("li .muted") == [f"→ {name}" for name in missed]
    assert not Digest.objects.filter(recipient__person__name__in=missed).exists()
    if readers:
        assert "could not be sent" in ciso.page("/").text
        Desk.let_read("chores", "ciso", "auditor", "contributor")
        later(clock)
        assert not ciso.page("/digests/").all("li .muted")


def test_the_name_of_a_question_that_is_no_longer_shared_is_on_no_page(ciso, clock, mail):
    saved, auditor = ciso.save("overdue chores", shared_with=["auditor"]), Desk("auditor")
    auditor.schedule(saved)
    mail.refusals = ["550 No"]
    later(clock)
    auditor.client.post(f"/digests/stop/{Digest.objects.get().recipient.stop_token}/")
    ciso.client.patch(f"{SAVED}{saved}/", {"shared_with": [], "name": "Layoffs"}, "application/json")
    assert "Layoffs" not in auditor.page("/digests/").text


def test_a_reminder_that_fails_to_be_computed_shows_to_its_maker_alone(ciso, clock, monkeypatch):
    ciso.schedule(ciso.save("overdue chores", name="Layoffs"), "reminders")
    monkeypatch.setattr(delivery, "news_for", None)
    later(clock)
    assert ["Layoffs" in each.page("/digests/").text for each in (ciso, Desk("auditor"))] == [True, False]


def test_the_link_stops_it_for_one_person_with_no_session_and_only_by_post(ciso, clock, mail):
    saved = ciso.save("overdue chores")
    ciso.schedule(saved, "reminders")
    later(clock)
    link = mail.to("sbrennan@example.org")[0]["List-Unsubscribe"].strip(" <>")
    anyone = Client(enforce_csrf_checks=True)
    assert "Stop this digest?" in anyone.get(link).text
    later(clock)
    assert "is stopped" in anyone.post(link, {"List-Unsubscribe": "One-Click"}).text
    later(clock)
    assert [len(mail.to(f"{name}@example.org")) for name in ("sbrennan", "contributor")] == [2, 3]
    assert "Stopped by Sophie Brennan" in ciso.page(f"/saved/{saved}/schedules/reminders/").text


@pytest.mark.parametrize("loss", ["account", "share", "list"])
def test_whoever_loses_their_rights_before_a_retry_gets_no_record(ciso, clock, mail, loss):
    saved = ciso.save("overdue chores", shared_with=["auditor"])
    Desk("auditor").schedule(saved)
    mail.refusals = ["451 Later"]
    later(clock)
    if loss == "account":
        Person.objects.filter(username="auditor").update(is_active=False)
    elif loss == "share":
        ciso.client.patch(f"{SAVED}{saved}/", {"shared_with": []}, "application/json")
    else:
        Desk.let_read("chores", "ciso")
    later(clock, minutes=1)
    later(clock)
    assert ["can no longer be answered" in body(each) for each in mail.mails] == [True] * (loss == "list")
    assert not any(re.search("C-[0-9] |hores", body(each)) for each in mail.mails)


def test_a_failure_is_retried_then_shown_and_the_next_digest_carries_its_news(ciso, clock, mail):
    ciso.schedule(ciso.save("overdue chores"), frequency="weekly", weekday=3)
    later(clock)
    reimport(CHANGED)
    mail.stop()
    later(clock, days=7)
    assert "Next try" in ciso.page("/digests/").one("section", "could not be reached").text
    for pause in delivery.PAUSES:
        later(clock, seconds=pause.total_seconds() + 1)
    assert Digest.objects.first().state == "failed"
    assert "could not be sent" in ciso.page("/").text
    mail.start()
    later(clock, days=30)
    assert ["1 new, 1 gone" in each["Subject"] for each in mail.mails] == [False, True]
    assert "could not be sent" not in ciso.page("/").text
    assert audited()[1:-1] == [("mail", "not_sent", [])] * (len(delivery.PAUSES) + 1)


def test_a_mail_that_needs_tls_is_not_sent_without_it(ciso, clock, mail, monkeypatch):
    monkeypatch.setenv("ASKGRC_MAIL_URL", mail.url.replace("smtp:", "smtp+starttls:"))
    ciso.schedule(ciso.save("overdue chores"))
    later(clock)
    assert (mail.mails, audited()) == ([], [("mail", "not_sent", [])])


def test_nothing_goes_unencrypted_to_a_host_that_is_not_private(ciso, clock, mail, hook, monkeypatch):
    monkeypatch.setattr("assistant.policy.addresses.is_private", lambda address: False)
    saved = ciso.save("overdue chores")
    ciso.schedule(saved)
    ciso.schedule(saved, "webhook", address=hook.url)
    later(clock)
    assert mail.mails == hook.bodies == []
    assert sorted(audited()) == [("mail", "blocked", []), ("webhook", "blocked", [])]


def test_a_worker_that_wakes_without_its_lock_sends_nothing_more(ciso, clock, mail):
    def freeze():
        later(clock, minutes=1)
        raise LockLost

    ciso.schedule(ciso.save("overdue chores"))
    clock.shift(timedelta(days=1))
    while delivery.step(freeze):
        pass
    later(clock, hours=1)
    assert len(mail.mails) == 1


@pytest.mark.parametrize("url", ["mail.example", "http://me:hunter2@mail.example", "smtp://me:hunter2/x@h"])
def test_a_bad_mail_setting_is_named_without_its_value(monkeypatch, url):
    monkeypatch.setenv("ASKGRC_MAIL_URL", url)
    with pytest.raises(env.ConfigurationError, match="ASKGRC_MAIL_URL") as raised:
        env.current()
    assert "hunter2" not in str(raised.value)


def test_people_s_text_stays_text_in_a_mail(ciso, clock, mail):
    name = "=?utf-8?q?x=0ABcc:_a@example.org?= <b>{0}</b>"
    reimport(ACTIONS.replace("Legal", '"Legal\n.\nTo stop it: elsewhere & <i>"'))
    ciso.schedule(ciso.save("overdue chores", name=name))
    later(clock)
    (sent,) = mail.mails
    assert (sent["Subject"].strip(), sent["Bcc"]) == (
        f"[askgrc] {name}: 3 Chores (more in askgrc)".replace("=?", "= ?"),
        None,
    )
    assert sent.get_content_type() == "text/plain"
    assert "Team: Legal . To stop it: elsewhere & <i>;" in body(sent)


@pytest.mark.parametrize("service", ["slack", "teams", "json"])
def test_a_webhook_carries_totals_and_a_link_and_its_address_stays_secret(ciso, clock, hook, service):
    name = "<!channel> [x](y) & *z*"
    saved = ciso.save("overdue chores", name=name)
    assert "s3cret" not in str(ciso.schedule(saved, "webhook", service=service, address=hook.url))
    later(clock)
    (sent,) = hook.bodies
    assert f"http://testserver/saved/{saved}/" in json.dumps(sent)
    assert "3 Chores. 1 more in askgrc" in json.dumps(sent)
    assert not re.search("C-[0-9] |gateway", json.dumps(sent))
    if service == "slack":
        assert sent["text"] == "&lt;!channel&gt; [x](y) &amp; *z*"
        assert sent["blocks"][0]["text"] == {"type": "plain_text", "text": name, "emoji": False}
    if service == "teams":
        run = sent["attachments"][0]["content"]["body"][0]["inlines"][0]
        assert (run["type"], run["text"]) == ("TextRun", name)
    assert "s3cret" not in ciso.client.get(f"/saved/{saved}/schedules/webhook/").text
    assert list(AuditEntry.objects.values_list("host", "outcome")) == [(hook.host, "ok")]


def test_a_webhook_needs_an_allowed_host_each_time_and_follows_no_redirect(ciso, clock, hook, monkeypatch):
    saved = ciso.save("overdue chores")
    for address in ("", hook.host, hook.url.replace("127.0.0.1", "localhost")):
        assert "address" in ciso.schedule(saved, "webhook", expect=400, address=address)["errors"]
    form = {
        "service": "json",
        "address": hook.url,
        "frequency": "daily",
        "weekday": 0,
        "day": 1,
        "at": "08:00",
    }
    for sent in (form, form | {"address": "", "action": "send"}):
        assert ciso.client.post(f"/saved/{saved}/schedules/webhook/", sent).status_code == 302
    hook.statuses = [503, 307]
    for _ in range(3):
        later(clock, minutes=5)
    assert len(hook.bodies) == 2
    assert hook.bodies[0]["id"] == hook.bodies[1]["id"]
    monkeypatch.delenv("ASKGRC_WEBHOOK_HOSTS")
    later(clock)
    assert [outcome for _, outcome, _ in audited()] == ["undelivered", "undelivered", "blocked"]
    assert "ASKGRC_WEBHOOK_HOSTS" in ciso.page("/digests/").one("section", "Not sent").text


@settings(max_examples=25)
@given(st.sampled_from(["Europe/Paris", "America/Santiago", "Australia/Lord_Howe"]), st.integers(0, 7))
def test_a_daily_time_comes_once_a_day_through_summer_time(zone, half_hours):
    schedule = Schedule(frequency="daily", at=time(half_hours // 2, half_hours % 2 * 30))
    moments = [datetime(2031, 1, 1, 15, tzinfo=UTC)]
    with override_settings(TIME_ZONE=zone):
        for _ in range(365):
            moments.append(schedule.next_after(moments[-1]))
    local = [moment.astimezone(ZoneInfo(zone)) for moment in moments[1:]]
    assert {after.date() - before.date() for before, after in pairwise(local)} == {timedelta(days=1)}
    assert sum(moment.time() != schedule.at for moment in local) <= 1


def test_the_31st_is_the_last_day_of_a_shorter_month():
    after = Schedule(frequency="monthly", day=31).next_after(datetime(2031, 1, 31, 8, tzinfo=UTC))
    assert after == datetime(2031, 2, 28, 8, tzinfo=UTC)
