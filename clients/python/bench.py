"""What the client, the adapters and HTTP/JSON add to a turn, and what sending a history whole costs.

Run it with the wheel and its extras installed; MEMCAR_BIN names the server. A turn is BuildPrompt and then
AppendMessages. No model is called, and the frameworks' own runners are left out. Variants take their turns in a
shuffled order, so that they share the machine's noise.
"""

import asyncio
import http.client
import json
import random
import sys
import tempfile
import time
import uuid
from collections import defaultdict
from collections.abc import Awaitable, Callable
from pathlib import Path
from statistics import median
from typing import Any

import grpc
from agents import Agent
from agents.run_config import CallModelData, ModelInputData
from langchain.agents.middleware import ModelRequest, ModelResponse
from langchain_core.language_models import FakeListChatModel
from langchain_core.messages import AIMessage, HumanMessage
from langgraph.runtime import Runtime
from memcar.v1.prompt_pb2 import BuildPromptRequest
from memcar.v1.service_pb2_grpc import MemoryServiceStub
from memcar.v1.session_pb2 import AppendMessagesRequest

from memcar import Client
from memcar.langchain import MemcarMiddleware
from memcar.openai_agents import MemcarSession

sys.path.insert(0, str(Path(__file__).resolve().parents[2] / "tests/interop"))
from sidecar import SERVICE, Sidecar

BUDGET, SESSIONS, TURNS, LONG_HISTORY, LONG_TURNS = 8000, 10, 30, 1000, 50
Json = dict[str, Any]
# Takes a question and its answer, and returns the turn to time. What it does first is the caller's own work.
Variant = Callable[[Json, Json], Callable[[], Awaitable[None] | None]]


def exchange(number: int) -> tuple[Json, Json]:
    question = f"Where is order {number * 7919}, and when will it reach bay {number % 13}?"
    answer = f"Order {number * 7919} left the depot at {number % 24}:00. " + "It travels by road and is on time. " * 5
    return {"role": "user", "content": question}, {"role": "assistant", "content": answer}


def requests(user: str, sent: list[Json], answer: Json, format: str = "FORMAT_OPENAI_CHAT") -> tuple[Json, Json]:
    def request(messages: Any) -> Json:
        scope, provider = {"user_id": user, "session_id": "s"}, {"format": format, "json": json.dumps(messages)}
        return {"scope": scope, "request_id": uuid.uuid4().hex, "provider_messages": provider}

    return request(sent) | {"max_prompt_tokens": BUDGET, "whole_history": len(sent) > 1}, request(answer)


def raw(stub: Any, user: str, history: list[Json] | None = None) -> Variant:
    def prepare(question: Json, answer: Json) -> Callable[[], None]:
        prompt, reply = requests(user, [*(history or ()), question], answer)
        if history is not None:
            history.extend((question, answer))

        def turn() -> None:
            stub.BuildPrompt(BuildPromptRequest(**prompt))
            stub.AppendMessages(AppendMessagesRequest(**reply))

        return turn

    return prepare


def raw_async(stub: Any, user: str, format: str = "FORMAT_OPENAI_CHAT") -> Variant:
    def prepare(question: Json, answer: Json) -> Callable[[], Awaitable[None]]:
        prompt, reply = requests(user, [question], answer, format)

        async def turn() -> None:
            await stub.BuildPrompt(BuildPromptRequest(**prompt))
            await stub.AppendMessages(AppendMessagesRequest(**reply))

        return turn

    return prepare


def over_http(connection: http.client.HTTPConnection, user: str) -> Variant:
    def turn(bodies: tuple[Json, Json]) -> None:
        for rpc, body in zip(("BuildPrompt", "AppendMessages"), bodies, strict=True):
            connection.request(
                "POST", f"{SERVICE}/{rpc}", json.dumps(body).encode(), {"content-type": "application/json"}
            )
            response = connection.getresponse()
            answer = json.load(response)
            assert response.status == 200, answer

    def prepare(question: Json, answer: Json) -> Callable[[], None]:
        bodies = requests(user, [question], answer)
        return lambda: turn(bodies)

    return prepare


def handle(client: Client, user: str) -> Variant:
    chat = client.session(user, "s", max_prompt_tokens=BUDGET)

    def turn(question: Json, answer: Json) -> None:
        chat.prompt(question)
        chat.store(answer)

    return lambda question, answer: lambda: turn(question, answer)


def handle_async(client: Client, user: str) -> Variant:
    chat = client.aio.session(user, "s", max_prompt_tokens=BUDGET)

    async def turn(question: Json, answer: Json) -> None:
        await chat.prompt(question)
        await chat.store(answer)

    return lambda question, answer: lambda: turn(question, answer)


def langchain(client: Client, user: str, keeps_history: bool) -> Variant:
    memory = MemcarMiddleware(user, "s", client=client, max_prompt_tokens=BUDGET)
    model = FakeListChatModel(responses=[])
    history: list[Any] = []

    def prepare(question: Json, answer: Json) -> Callable[[], Any]:
        asked, reply = HumanMessage(question["content"], id=uuid.uuid4().hex), AIMessage(answer["content"])
        request = ModelRequest(model=model, messages=[*history, asked], runtime=Runtime())
        if keeps_history:
            history.extend((asked, reply))
        return lambda: memory.wrap_model_call(request, lambda _: ModelResponse([reply]))

    return prepare


def openai_agents(client: Client, user: str) -> Variant:
    agent = Agent(name="bench")

    async def turn(question: Json, answer: Json) -> None:
        memory = MemcarSession(user, "s", client=client, max_prompt_tokens=BUDGET)
        memory.run_config()
        await memory.get_items(0)
        await memory.add_items([question])
        await memory.input_filter(CallModelData(ModelInputData([question], None), agent, None))
        await memory.add_items([answer])

    return lambda question, answer: lambda: turn(question, answer)


async def measure(variants: dict[str, Variant], turns: range, seconds: dict[str, list[float]]) -> None:
    for number in turns:
        for name in random.sample(list(variants), len(variants)):
            turn = variants[name](*exchange(number))
            start = time.perf_counter()
            if asyncio.iscoroutine(running := turn()):
                await running
            seconds[name].append(time.perf_counter() - start)


def prompt_only(stub: Any, user: str, is_whole: bool) -> Variant:
    """BuildPrompt alone, after a long history. Each call brings the last answer and a new question."""
    history = [message for number in range(LONG_HISTORY // 2) for message in exchange(number)]
    stub.BuildPrompt(BuildPromptRequest(**requests(user, history[:-1], {})[0]))

    def prepare(question: Json, answer: Json) -> Callable[[], Any]:
        sent = [*(history if is_whole else history[-1:]), question]
        history.extend((question, answer))
        request = requests(user, sent, answer)[0] | {"whole_history": is_whole}
        return lambda: stub.BuildPrompt(BuildPromptRequest(**request))

    return prepare


async def main(address: str) -> None:
    client, web = Client(address), http.client.HTTPConnection(address)
    stub, aio = MemoryServiceStub(grpc.insecure_channel(address)), MemoryServiceStub(grpc.aio.insecure_channel(address))
    seconds: dict[str, list[float]] = defaultdict(list)
    for _ in range(SESSIONS):
        user = iter(lambda: uuid.uuid4().hex, None)
        variants = {
            "raw": raw(stub, next(user)),
            "raw, whole": raw(stub, next(user), []),
            "raw asyncio": raw_async(aio, next(user)),
            "raw asyncio, Responses": raw_async(aio, next(user), "FORMAT_OPENAI_RESPONSES"),
            "client": handle(client, next(user)),
            "asyncio client": handle_async(client, next(user)),
            "HTTP/JSON": over_http(web, next(user)),
            "LangChain": langchain(client, next(user), keeps_history=False),
            "LangChain, checkpointer": langchain(client, next(user), keeps_history=True),
            "Agents SDK, session": openai_agents(client, next(user)),
        }
        await measure(variants, range(TURNS), seconds)
    long = {"last turn": prompt_only(stub, "last", False), "1,000 messages whole": prompt_only(stub, "whole", True)}
    await measure(long, range(LONG_HISTORY, LONG_HISTORY + LONG_TURNS), seconds)

    for name, base in [
        ("client", "raw"),
        ("asyncio client", "raw asyncio"),
        ("HTTP/JSON", "raw"),
        ("LangChain", "raw"),
        ("LangChain, checkpointer", "raw, whole"),
        ("Agents SDK, session", "raw asyncio, Responses"),
        ("1,000 messages whole", "last turn"),
    ]:
        own, other = median(seconds[name]) * 1000, median(seconds[base]) * 1000
        print(f"{name:24} {own:6.2f} ms  {own / other:.2f}x  of {other:.2f} ms ({base})")


if __name__ == "__main__":
    with tempfile.TemporaryDirectory() as directory, Sidecar(directory) as sidecar:
        asyncio.run(main(sidecar.address))
