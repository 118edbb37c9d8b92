import asyncio

from assistant.jobs import turns


def test_turns_come_one_at_a_time_and_in_order_and_outlast_a_cancelled_waiter(monkeypatch):
    monkeypatch.setattr(turns, "_LONGEST_TURN", 3600)
    steps = []

    async def take(name):
        async with turns.turn():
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
        async with turns.turn(), asyncio.timeout(60), turns.turn():
            return "both in"

    assert asyncio.run(pair()) == "both in"


def test_polls_give_way_to_a_crowd_of_questions(monkeypatch):
    monkeypatch.setattr(turns, "_LONGEST_TURN", 3600)
    served = []

    async def request(name):
        async with turns.turn(gives_way=name == "poll"):
            served.append(name)
            await asyncio.sleep(0)

    async def crowd():
        await asyncio.gather(*map(request, ["ask", "poll", "poll", "poll", "ask", "ask"]))

    asyncio.run(crowd())
    assert served == ["ask", "poll", "ask", "ask", "poll", "poll"]
