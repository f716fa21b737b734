"""What only one of the adapters has."""

import asyncio
from collections.abc import AsyncIterator
from contextlib import aclosing
from typing import Any

import mock_model
import pytest
from agents import Agent, OpenAIResponsesModel, Runner, SQLiteSession, function_tool
from langchain.agents import create_agent
from langchain.agents.middleware import ModelRequest, ModelResponse, ModelRetryMiddleware
from langchain_core.messages import AIMessage, HumanMessage, ToolMessage
from langchain_openai import ChatOpenAI
from langgraph.runtime import Runtime
from openai import AsyncOpenAI
from runtimes import MODELS

from memcar import Client
from memcar.langchain import MemcarMiddleware
from memcar.openai_agents import MemcarSession


def transcript(client: Client, user: str) -> list[str]:
    messages = client.list_messages(scope={"user_id": user, "session_id": "s"})["messages"]
    return [(it["content"] or it["tool_calls"][0]["name"]) + "…" * it["interrupted"] for it in messages]


def test_langchain_messages_come_back_as_they_went_in(client: Client, user: str) -> None:
    image = {"type": "image", "base64": "aGVsbG8=", "mime_type": "image/png"}
    blocks: list[Any] = [
        {"type": "reasoning", "id": "rs_1", "encrypted_content": "sealed", "summary": []},
        {"type": "text", "text": "我看看。", "id": "msg_1"},
        {"type": "function_call", "id": "fc_1", "call_id": "c1", "name": "zoom", "arguments": '{"by":2}'},
    ]
    history: list[Any] = [
        HumanMessage([{"type": "text", "text": "What is this?"}, image], name="ana"),
        AIMessage(
            blocks,
            tool_calls=[{"id": "c1", "name": "zoom", "args": {"by": 2}}],
            additional_kwargs={"reasoning_content": "Hm.", "signatures": {"c1": "c2ln"}},
            response_metadata={"model_provider": "openai"},
        ),
        ToolMessage("Too blurred.", tool_call_id="c1", name="zoom", status="error"),
    ]
    seen = []

    def model(request: ModelRequest[Any]) -> ModelResponse[Any]:
        seen.extend(request.messages)
        return ModelResponse([AIMessage("A cat.")])

    request = ModelRequest(model=MODELS["chat"](), messages=history, runtime=Runtime())
    MemcarMiddleware(user, "s", max_prompt_tokens=8000).wrap_model_call(request, model)
    assert seen == history


def test_anthropic_gets_its_thinking_back_and_cache_breakpoints(client: Client, user: str) -> None:
    agent = create_agent(MODELS["anthropic"](), middleware=[MemcarMiddleware(max_prompt_tokens=8000)])
    for text in ("Hello.", "Thanks."):
        agent.invoke({"messages": [HumanMessage(text)]}, {"configurable": {"user_id": user, "thread_id": "s"}})
    _, reply, last = mock_model.requests[-1]["body"]["messages"]
    assert reply["content"][0]["type"] == "thinking" and reply["content"][0]["signature"]
    assert last["content"][-1]["cache_control"] == {"type": "ephemeral"}


def test_a_langchain_run_without_a_user_is_refused(client: Client) -> None:
    agent = create_agent(MODELS["chat"](), middleware=[MemcarMiddleware()])
    with pytest.raises(ValueError, match="user_id"):
        agent.invoke({"messages": [HumanMessage("Hello.")]})


def test_the_agents_session_lists_pops_and_clears(client: Client, user: str) -> None:
    image = {"type": "input_image", "image_url": "data:image/png;base64,aGVsbG8=", "detail": "auto"}
    items = [
        {"role": "user", "content": [{"type": "input_text", "text": "What is this?"}, image]},
        {"role": "assistant", "content": "Let me look."},
        {"type": "function_call", "call_id": "c1", "name": "zoom", "arguments": "{}"},
        {"type": "function_call_output", "call_id": "c1", "output": "A cat."},
    ]

    async def run() -> None:
        session = MemcarSession(user, "s")
        await session.add_items(items[:1])
        await session.add_items(items[1:])
        assert await session.get_items() == items
        assert await session.get_items(2) == items[2:]
        assert [await session.pop_item() for _ in range(5)] == [*reversed(items), None]
        await session.add_items(items)
        await session.clear_session()
        assert await session.get_items() == []

    asyncio.run(run())


class StallingChat(ChatOpenAI):
    async def _astream(self, *args: Any, **kwargs: Any) -> AsyncIterator[Any]:
        async for chunk in super()._astream(*args, **kwargs):
            yield chunk
            if chunk.text:
                await asyncio.Event().wait()


class StallingResponses(OpenAIResponsesModel):
    async def stream_response(self, *args: Any, **kwargs: Any) -> AsyncIterator[Any]:
        async for event in super().stream_response(*args, **kwargs):
            yield event
            if event.type == "response.output_text.delta":
                await asyncio.Event().wait()


def test_a_langchain_stream_that_the_caller_leaves_is_stored(client: Client, user: str) -> None:
    mock_model.script[:] = [{"text": "Once upon."}]
    agent = create_agent(StallingChat(model="gpt-4o"), middleware=[MemcarMiddleware(user, "s")])

    async def run() -> None:
        async with aclosing(agent.astream({"messages": ["A story?"]}, stream_mode="messages")) as chunks:
            async for chunk, _ in chunks:
                if chunk.text:
                    break

    asyncio.run(run())
    assert transcript(client, user) == ["A story?", "Once …"]


@pytest.mark.parametrize("stop", ["cancel", "leave"])
def test_an_agents_stream_that_the_caller_stops_is_stored(stop: str, client: Client, user: str) -> None:
    mock_model.script[:] = [{"text": "Once upon."}]
    agent, memory = Agent(name="a", model=StallingResponses("gpt-4o", AsyncOpenAI())), MemcarSession(user, "s")

    async def run() -> None:
        result = Runner.run_streamed(agent, "A story?", session=memory, run_config=memory.run_config())
        async with aclosing(memory.stream_events(result)) as events:
            async for event in events:
                if event.type == "raw_response_event" and event.data.type == "response.output_text.delta":
                    if stop == "leave":
                        break
                    result.cancel()

    asyncio.run(asyncio.wait_for(run(), 30))
    assert transcript(client, user) == ["A story?", "Once …"]


@pytest.mark.filterwarnings("ignore:.*stream_events")
def test_a_broken_stream_of_langchain_events_is_stored(client: Client, user: str) -> None:
    mock_model.script[:] = [{"text": "Once upon.", "cut": True}]
    agent = create_agent(MODELS["chat"](), middleware=[MemcarMiddleware(user, "s")])
    with pytest.raises(Exception, match=r"(?i)connection|incomplete"):
        list(agent.stream_events({"messages": ["A story?"]}, version="v3"))
    assert transcript(client, user) == ["A story?", "Once …"]


def test_a_retried_langchain_call_replaces_the_broken_reply(client: Client, user: str) -> None:
    mock_model.script[:] = [{"text": "Once upon.", "cut": True}, {"text": "The end."}]
    middleware: list[Any] = [ModelRetryMiddleware(initial_delay=0), MemcarMiddleware(user, "s")]
    list(
        create_agent(MODELS["chat"](), middleware=middleware).stream({"messages": ["A story?"]}, stream_mode="messages")
    )
    assert transcript(client, user) == ["A story?", "The end."]


def test_a_handoff_and_an_approval_store_each_item_once(client: Client, user: str) -> None:
    @function_tool(needs_approval=True)
    def pay() -> str:
        return "Paid."

    model = OpenAIResponsesModel("gpt-4o", AsyncOpenAI())
    agent = Agent(name="desk", model=model, handoffs=[Agent(name="till", model=model, tools=[pay])])
    mock_model.script[:] = [{"calls": [{"name": "transfer_to_till"}]}, {"calls": [{"name": "pay"}]}, {"text": "Done."}]

    async def run(input: Any) -> Any:
        memory = MemcarSession(user, "s")
        return await Runner.run(agent, input, session=memory, run_config=memory.run_config())

    async def approve() -> None:
        paused = await run("Pay it.")
        state = paused.to_state()
        state.approve(paused.interruptions[0])
        await run(state)

    asyncio.run(approve())
    assert transcript(client, user) == ["Pay it.", "transfer_to_till", '{"assistant": "till"}', "pay", "Paid.", "Done."]


def test_memory_works_beside_another_agents_session(client: Client, user: str) -> None:
    agent, own = Agent(name="a", model=OpenAIResponsesModel("gpt-4o", AsyncOpenAI())), SQLiteSession("s")
    memory = MemcarSession(user, "s")

    async def run() -> None:
        for text in ("One.", "Two."):
            await Runner.run(
                agent, text, session=own, hooks=memory, run_config=memory.run_config(session_settings=None)
            )

    asyncio.run(run())
    assert transcript(client, user) == ["One.", "OK.", "Two.", "OK."]
