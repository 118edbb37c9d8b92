from datetime import timedelta

import pytest
from django.core.management import CommandError
from django.utils import timezone

from assistant.register import catalog
from assistant.register.deletion import Deletion
from assistant.register.models import Record
from assistant.search import embedders, freshness
from assistant.search.indexing import BATCH_RECORDS
from assistant.search.models import Embedding, Upkeep
from assistant.search.texts import PROBES
from tests.support.provider import Reply, error, rate_limited
from tests.support.register import person, run_command, signed_in
from tests.support.semantic import change, embedded_texts, numbers, write
from worker import semantic_index
from worker.tasks import semantic_index as tasks

SENT, SEARCHABLE = 407, 413
"""Of the demo's records, those that are not phi, and all but the measurements."""
PAGE = "/api/assistant/semantic-index/"


def rebuild(*options):
    return run_command("rebuild_semantic_index", *options)


@pytest.fixture
def sent(monkeypatch):
    messages = []
    monkeypatch.setattr(freshness, "send", lambda task, **options: messages.append((task, options["queue"])))
    return messages


def test_only_changed_text_is_embedded_again(indexed):
    change("A.5.1", status="non_compliant")
    change("A.5.3", title="Four eyes")
    assert rebuild().startswith(f"1 embedded; {SENT} of {SEARCHABLE}")
    assert all(text.startswith("Four eyes") for text in embedded_texts(indexed))
    assert rebuild("--force").startswith(f"{SENT} embedded")


def test_embeddinggemma_gets_its_prefixes_and_an_index_made_without_them_is_rebuilt(embedding, monkeypatch):
    query, document = "task: search result | query: ", "title: none | text: "
    monkeypatch.setenv("AI_ASSISTANT_EMBED_MODEL", "embeddinggemma:300m")
    with monkeypatch.context() as earlier:
        earlier.setattr(embedders, "_PREFIXES", {})
        rebuild()
    embedding.requests.clear()

    assert rebuild().startswith(f"{SENT} embedded")
    numbers("quokka")
    *sent, topic = embedded_texts(embedding)
    assert sent[: len(PROBES)] == [query + probe for probe in PROBES]
    assert all(text.startswith(document) for text in sent[len(PROBES) :])
    assert topic == f"{query}quokka"


def test_a_delete_prunes_at_once(indexed):
    requirement = write("requirements", "NEW", number="N.1", title="Quokka fencing")
    rebuild()
    assert numbers("quokka") == ["N.1"]
    deletion = Deletion.of_record(person("ciso"), catalog.current()["requirements"], requirement)
    assert deletion.carry_out_if_confirmed("1")
    assert Embedding.objects.count() == SENT
    assert "N.1" not in numbers("quokka")


def test_a_new_model_replaces_the_index_once_it_works(indexed, monkeypatch):
    old = set(Embedding.objects.values_list("content_hash"))
    monkeypatch.setenv("AI_ASSISTANT_EMBED_MODEL", "another-model")
    indexed.queue(error(401))
    with pytest.raises(CommandError, match="401"):
        rebuild()
    assert set(Embedding.objects.values_list("content_hash")) == old
    assert rebuild().startswith(f"{SENT} embedded")
    assert old.isdisjoint(Embedding.objects.values_list("content_hash"))


def test_saves_queue_one_update_after_their_commit(indexed, sent, django_capture_on_commit_callbacks):
    with django_capture_on_commit_callbacks(execute=True):
        for number in ("A.5.1", "A.5.2", "A.5.3"):
            change(number, guidance="Quokka")
        assert not sent
    assert (sent, indexed.requests) == ([(freshness.UPDATE, "bulk")], [])
    tasks.update.run()
    assert sorted(numbers("quokka")[:3]) == ["A.5.1", "A.5.2", "A.5.3"]


def test_nothing_is_queued_while_the_feature_is_off(db, sent, django_capture_on_commit_callbacks):
    with django_capture_on_commit_callbacks(execute=True):
        change("A.5.3", title="Four eyes")
    assert not sent


def test_a_change_made_during_a_rebuild_is_not_missed(embedding):
    def meddle(done, to_do):
        if done == to_do == SENT:
            change("A.5.3", title="Quokka fencing")
            assert semantic_index.update() == 0, "the lock is taken"

    freshness.owe_update()
    assert semantic_index.update(meddle) == SENT + 1
    assert numbers("quokka")[0] == "A.5.3"


def test_a_rebuild_outlasts_a_rate_limit(embedding):
    embedding.queue(*[Reply()] * 5, *[rate_limited()] * 7)
    assert rebuild().startswith(f"{SENT} embedded")


def test_a_failed_rebuild_keeps_its_work_and_is_resumed_after_a_pause(embedding):
    embedding.queue(*[Reply()] * 16, error(401))
    with pytest.raises(CommandError):
        rebuild()
    kept = Embedding.objects.count()
    assert 0 < kept < SENT
    assert "HTTP 401" in signed_in("ciso").get(PAGE).text

    tasks.resume.run()
    assert Embedding.objects.count() == kept
    Upkeep.write(failed_at=timezone.now() - timedelta(minutes=2))
    tasks.resume.run()
    assert (Upkeep.load().done, Upkeep.load().error, Embedding.objects.count()) == (SENT - kept, "", SENT)


def test_one_refused_text_does_not_keep_the_others_out(embedding):
    embedding.embedding = lambda received: error(400) if "Segregation of duties" in received.text else None
    with pytest.raises(CommandError, match="refused: 1"):
        rebuild()
    assert Embedding.objects.count() == SENT - 1


def test_phi_is_not_sent_even_if_marked_during_the_rebuild(embedding):
    def mark(done, to_do):
        if done == BATCH_RECORDS:
            write("frameworks", "FW-3", sensitivity="phi")

    change("A.5.3", sensitivity="phi")
    freshness.owe_update()
    semantic_index.update(mark)
    assert not [text for text in embedded_texts(embedding) if "Segregation" in text or "Les clichés" in text]
    assert (
        f"{Record.objects.filter(is_phi=True).count()} hold health data" in signed_in("ciso").get(PAGE).text
    )


@pytest.mark.parametrize(
    ("username", "reads", "updates"), [("operator", 200, 302), ("ciso", 200, 403), ("auditor", 403, 403)]
)
def test_the_page_and_its_button_have_their_own_permissions(embedding, sent, username, reads, updates):
    client = signed_in(username)
    page = client.get(PAGE)
    assert (page.status_code, "Update the index now" in page.text) == (reads, updates == 302)
    assert (PAGE in client.get("/").text) == (reads == 200)
    assert [client.post(PAGE + "update/").status_code for _ in range(2)] == [updates] * 2
    assert (len(sent), embedding.requests) == (updates == 302, [])


def test_the_page_shows_progress_and_polls_until_the_end(embedding):
    client, pages = signed_in("ciso"), {}
    freshness.owe_update()
    semantic_index.update(
        lambda done, to_do: done == 2 * BATCH_RECORDS and pages.update(during=client.get(PAGE).text)
    )
    after = client.get(PAGE).text
    assert f'<progress value="{BATCH_RECORDS}" max="{SENT}"' in pages["during"]
    assert f'hx-get="{PAGE}"' in pages["during"]
    assert f'hx-get="{PAGE}"' not in after
    assert all(text in after for text in ("Up to date", f"{SENT} of {SEARCHABLE}", "text-embedding-3-small"))


def test_the_page_warns_of_a_provider_with_no_embeddings(embedding, use_provider):
    use_provider("anthropic")
    assert "anthropic has no embeddings API" in signed_in("operator").get(PAGE).text
