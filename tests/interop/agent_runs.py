"""Generated runs of an agent, and the requests that play a run against memcar."""

import json
import random
from collections.abc import Iterator
from datetime import UTC, datetime, timedelta
from typing import Any

from rules import Json
from sidecar import Sidecar

CITIES = ["Lisbon", "Oslo", "Nairobi", "Lima", "Hanoi", "Perth", "Quebec"]
REMARKS = [
    "I live in {city} now.",
    "My budget for the trip to {city} is {number} euros.",
    "Where is order A{number}? It should have reached {city} by Friday.",
    "Never book red-eye flights to {city}.",
    "What did I say earlier about {city}?",
    "我的订单号是{number}，请帮我查一下到哪里了。",
]
REPLIES = [
    "I have noted that for {city}. The reference is R{number}, and I will write again once the carrier has confirmed.",
    "The depot in {city} has the parcel. It leaves on truck {number} tomorrow, unless the weather closes the road.",
]
START = datetime(2026, 3, 2, 9, tzinfo=UTC)


def sentence(chance: random.Random, patterns: list[str]) -> str:
    return chance.choice(patterns).format(city=chance.choice(CITIES), number=chance.randrange(1000, 9999))


def orders(chance: random.Random, count: int) -> str:
    """A tool's output. From 300 rows on it is a blob."""
    rows = [
        {"order": f"A{chance.randrange(10**6)}", "city": chance.choice(CITIES), "euros": chance.randrange(900)}
        for _ in range(count)
    ]
    return json.dumps(rows, indent=1)


def generate(chance: random.Random, turns: int) -> list[Json]:
    """In the format of OpenAI's chat API."""
    run: list[Json] = [{"role": "system", "content": "You look after orders and trips."}]
    for turn in range(turns):
        run.append({"role": "user", "content": sentence(chance, REMARKS)})
        if calls := [f"call_{turn}_{index}" for index in range(chance.choice([0, 0, 1, 2]))]:
            function = {"name": "find_orders", "arguments": json.dumps({"city": chance.choice(CITIES)})}
            asked = [{"id": call, "type": "function", "function": function} for call in calls]
            run.append({"role": "assistant", "content": None, "tool_calls": asked})
            for call in calls:
                run.append(
                    {"role": "tool", "tool_call_id": call, "content": orders(chance, chance.choice([2, 9, 350]))}
                )
        run.append({"role": "assistant", "content": sentence(chance, REPLIES)})
    return run


def prompt_requests(run: list[Json], whole_history: bool) -> Iterator[Json]:
    """One before each of the assistant's messages, with what is new or with all so far."""
    sent = 0
    for index, message in enumerate(run):
        if message["role"] == "assistant":
            news = {"format": "FORMAT_OPENAI_CHAT", "json": json.dumps(run[0 if whole_history else sent : index])}
            now = (START + timedelta(minutes=index)).isoformat()
            yield {"provider_messages": news, "whole_history": whole_history, "now": now}
            sent = index


def without_store_times(value: Any) -> Any:
    """They come from the server's clock."""
    if isinstance(value, dict):
        return {key: without_store_times(item) for key, item in value.items() if key != "store_time"}
    return [without_store_times(item) for item in value] if isinstance(value, list) else value


def same_prompt(alone: Sidecar, replica: Sidecar, scope: Json, **request: Any) -> Json:
    """Asks both, once each has indexed what came before, and compares all that they answer."""
    answers = []
    for memcar in (alone, replica):
        memcar.call("WaitUntilIdle", scope=scope)
        answers.append(without_store_times(memcar.call("BuildPrompt", scope=scope, **request)))
    assert answers[0] == answers[1]
    return answers[0]


def say(memcar: Sidecar, scope: Json, text: str, **request: Any) -> Json:
    return memcar.call("AppendMessages", scope=scope, messages=[{"role": "ROLE_USER", "content": text}], **request)


def said(memcar: Sidecar, scope: Json) -> list[str]:
    texts, page = [], {"next_page_token": ""}
    while True:
        page = memcar.call("ListMessages", scope=scope, page_token=page["next_page_token"])
        texts += [message["content"] for message in page.get("messages", [])]
        if not page.get("next_page_token"):
            return texts
