from assistant.feedback.models import AssistantFeedback
from assistant.jobs.models import Job
from tests.support.register import person, signed_in
from tests.web.pages import Part

FEEDBACK = "/api/assistant/feedback/"


def test_a_rating_is_amended_by_its_author_until_it_has_a_comment_even_once_the_answer_has_expired(ciso):
    answer = ciso.ask("suppliers")
    form = answer.one("form.rating").fields()
    ciso.client.post(FEEDBACK, form | {"rating": "up", "is_thumb": "true"})
    assert ciso.page(answer["data-url"]).one("form.rating").fields()["rating"] == ["up"]
    AssistantFeedback.objects.resolve(person("admin"))
    Job.objects.all().delete()

    assert signed_in("admin").post(FEEDBACK, form | {"rating": "down"}).status_code == 404
    ciso.client.post(FEEDBACK, form | {"rating": "down", "comment": "Très court"})
    row = AssistantFeedback.objects.get()
    assert (row.rating, row.comment, row.resolved_at) == ("down", "Très court", None)
    assert "tres court" in row.search_text


def test_a_second_comment_is_refused_and_stays_in_its_box(ciso):
    form = ciso.ask("suppliers").one("form.rating").fields() | {"rating": "up"}
    ciso.client.post(FEEDBACK, form | {"comment": "First"})
    refused = Part.of(ciso.client.post(FEEDBACK, form | {"comment": "Second"}))

    assert "already rated" in refused.one(".errorlist").text
    assert (refused.one("textarea").text, AssistantFeedback.objects.get().comment) == ("Second", "First")


def test_an_expired_question_is_asked_again_only_by_its_asker_and_as_it_was(ciso):
    answer = ciso.ask("suppliers")
    url, signed = answer["data-again-url"], answer["data-signed-question"]
    Job.objects.all().delete()

    assert signed_in("admin").post(url, {"question": signed}).status_code == 404
    assert ciso.client.post(url, {"question": signed[1:]}).status_code == 404
    assert Part.of(ciso.client.post(url, {"question": signed})).one(".asked").text == "suppliers"
