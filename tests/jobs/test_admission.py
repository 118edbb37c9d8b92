import asyncio

from assistant.jobs import admission


def test_turns_come_one_at_a_time_and_in_order_and_outlast_a_cancelled_waiter(monkeypatch):
    monkeypatch.setattr(admission, "_LONGEST_TURN", 3600)
    steps = []

    async def take(name):
        async with admission.admission().turn():
            steps.append(f"{name} in")
            await asyncio.sleep(0.01)
            steps.append(f"{name} out")

    async def crowd():
        tasks = [asyncio.create_task(take(name)) for name in "abc"]
        await asyncio.sleep(0)
        tasks[1].cancel()
        await asyncio.gather(*tasks, return_exceptions=True)

    asyncio.run(crowd())
    assert steps == ["a in", "a out", "c in", "c out"]


def test_a_request_that_is_stuck_does_not_hold_up_the_next():
    async def pair():
        async with admission.admission().turn(), asyncio.timeout(60), admission.admission().turn():
            return "both in"

    assert asyncio.run(pair()) == "both in"


def test_polls_give_way_to_a_crowd_of_questions(monkeypatch):
    monkeypatch.setattr(admission, "_LONGEST_TURN", 3600)
    served = []

    async def request(name):
        async with admission.admission().turn(gives_way=name == "poll"):
            served.append(name)
            await asyncio.sleep(0)

    async def crowd():
        await asyncio.gather(*map(request, ["ask", "poll", "poll", "poll", "ask", "ask"]))

    asyncio.run(crowd())
    assert served == ["ask", "poll", "ask", "ask", "poll", "poll"]


def test_past_a_long_line_a_question_is_told_at_once_to_try_again(monkeypatch, client):
    monkeypatch.setattr(admission, "LONGEST_LINE", 0)
    palette = client.post("/api/assistant/ask/", {"q": "risques"}, headers={"Accept-Language": "fr"})
    rest = client.post("/api/v1/assistant/ask/", {"q": "risks"})

    assert palette.status_code == 200 and "Réessayez" in palette.text
    assert (rest.status_code, rest.json()["code"], rest["Retry-After"]) == (429, "throttled", "60")
