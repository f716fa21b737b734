"""What only one of the adapters has."""

import asyncio
from typing import Any

import mock_model
import pytest
from langchain.agents import create_agent
from langchain.agents.middleware import ModelRequest, ModelResponse
from langchain_core.messages import AIMessage, HumanMessage, ToolMessage
from langgraph.runtime import Runtime
from runtimes import MODELS

from memcar import Client
from memcar.langchain import MemcarMiddleware
from memcar.openai_agents import MemcarSession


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
