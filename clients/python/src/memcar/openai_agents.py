"""Memory for an agent of the OpenAI Agents SDK."""

import asyncio
import json
from collections.abc import AsyncGenerator
from typing import Any

from agents import FunctionTool, ModelResponse, RunConfig, RunHooks, RunResultStreaming, SessionSettings, StreamEvent
from agents.run_config import CallModelData, ModelInputData
from agents.tool import Tool
from agents.tool_context import ToolContext

from ._client import Client
from ._plain import Json
from ._session import Requests, body_of, encode, tools_of

__all__ = ["MemcarSession", "memory_tools"]

_ROLES = {"ROLE_SYSTEM": "system", "ROLE_USER": "user", "ROLE_ASSISTANT": "assistant"}
_CALLERS_ROLES = ("user", "system", "developer")
_shared_client: Client | None = None


def _default_client() -> Client:
    """Sessions are made for each run, and should not each open a connection."""
    global _shared_client
    wanted = Client()
    if not _shared_client or (_shared_client.address, _shared_client._token) != (wanted.address, wanted._token):
        _shared_client = wanted
    return _shared_client


def memory_tools(client: Client | None = None) -> list[Tool]:
    """memory_search and memory_expand. They read the memory of the session whose `run_config()` the run has."""
    definitions = tools_of((client or _default_client()).get_tool_definitions(format="FORMAT_OPENAI_RESPONSES"))
    return [
        FunctionTool(it["name"], it["description"], it["parameters"], _call_tool, strict_json_schema=False)
        for it in definitions
    ]


async def _call_tool(context: ToolContext[Any], arguments: str) -> str:
    session = getattr(context.run_config and context.run_config.call_model_input_filter, "__self__", None)
    if not isinstance(session, MemcarSession):
        raise ValueError("memcar's tools need run_config=session.run_config(), to know whose memory to read")
    result = await session._client.call_tool(**session._requests.call_tool(context.tool_name, arguments))
    return str(result["content"])


class MemcarSession(RunHooks[Any]):
    """One conversation, for one run at a time. `options` are `tenant` and fields of BuildPrompt.

    Give it to the runner as `session`, or as `hooks` if the history is kept elsewhere, and with it `run_config()`.
    """

    session_settings: SessionSettings | None = None

    def __init__(self, user: str, session: str, *, client: Client | None = None, **options: Any) -> None:
        self.session_id = session
        self._client = (client or _default_client()).aio
        self._requests = Requests(user, session, "openai_responses", **options)
        self._awaits_reply = self._has_filter = False
        self._begin_turn()

    def _begin_turn(self) -> None:
        # The runner shows a turn's items to both the filter and the session, in either order. The input is
        # appended once. From then on both send the turn whole, and memcar stores what is new.
        self._is_input_stored = self._filter_follows = False
        self._turn: list[Any] = []
        # What the filter appended, for as long as nothing has been stored after it.
        self._input_alone: list[Any] | None = None

    def run_config(self, **settings: Any) -> RunConfig:
        """A RunConfig with the input filter. The runner loads no history, for the filter supplies it."""
        self._has_filter = True
        config = RunConfig(call_model_input_filter=self.input_filter, **settings)
        if "session_settings" not in settings:
            # The constructor would resolve its type hints for this, which takes as long as an RPC.
            config.session_settings = SessionSettings(limit=0)
        return config

    async def input_filter(self, data: CallModelData[Any]) -> ModelInputData:
        """Replaces the model's input with memcar's prompt."""
        items: list[Any] = data.model_data.input
        instructions, model = data.model_data.instructions, getattr(data.agent.model, "model", data.agent.model)
        is_whole = self._is_input_stored or any(item.get("role") not in _CALLERS_ROLES for item in items)
        tools = [_definition(tool) for tool in data.agent.tools if isinstance(tool, FunctionTool)]
        body = {"instructions": instructions, "input": items} if instructions else {"input": items}
        request = self._requests.prompt(body, tools=tools, whole_history=is_whole)
        prompt = await self._client.build_prompt(**{"model": model if isinstance(model, str) else ""} | request)
        self._is_input_stored = self._awaits_reply = True
        self._filter_follows, self._input_alone = False, None if is_whole else items
        return ModelInputData(input=body_of(prompt)["input"], instructions=instructions)

    async def stream_events(self, result: RunResultStreaming) -> AsyncGenerator[StreamEvent]:
        """The run's events. If they end inside a reply, the run is cancelled and that text is stored as interrupted."""
        pieces: list[str] = []
        try:
            async for event in result.stream_events():
                if event.type == "raw_response_event":
                    if event.data.type == "response.output_text.delta":
                        pieces.append(event.data.delta)
                    elif event.data.type in ("response.created", "response.completed"):
                        pieces.clear()
                yield event
        finally:
            if pieces and self._awaits_reply:
                result.cancel()
                reply = {"role": "assistant", "content": "".join(pieces)}
                self._begin_turn()
                await asyncio.shield(self._client.append_messages(**self._requests.store(reply, interrupted=True)))

    async def on_llm_end(self, context: Any, agent: Any, response: ModelResponse) -> None:
        self._awaits_reply, self._input_alone = False, None
        if items := response.to_input_items():
            await self._client.append_messages(**self._requests.store(items))

    async def on_agent_end(self, context: Any, agent: Any, output: Any) -> None:
        if not self._turn:
            self._begin_turn()

    async def add_items(self, items: list[Any]) -> None:
        if not items:
            return
        if items[0].get("role") not in _CALLERS_ROLES:
            self._awaits_reply = False
        elif self._filter_follows:
            # The filter stores the input with its prompt, which saves a write.
            self._turn, self._filter_follows = list(items), False
            return
        elif not self._turn and items == self._input_alone:
            self._turn = list(items)
            return
        elif self._turn and self._is_input_stored:
            self._begin_turn()
        turn = [*self._turn, *items]
        if self._input_alone and not self._awaits_reply:
            request = self._requests.store(items)
        else:
            request = self._requests.store(turn, whole_history=self._is_input_stored)
        await self._client.append_messages(**request)
        self._turn, self._is_input_stored, self._input_alone = turn, True, None

    async def get_items(self, limit: int | None = None) -> list[Any]:
        """The transcript's texts, attachments, calls and results. Reasoning reaches the model by the filter alone."""
        self._begin_turn()
        if limit == 0:
            self._filter_follows = self._has_filter
            return []
        items = [item for message in await self._messages() for item in _items(message)]
        return items[-limit:] if limit else items

    async def pop_item(self) -> Any | None:
        if self._turn and not self._is_input_stored:
            return self._turn.pop()
        self._begin_turn()
        messages = await self._messages()
        if not messages:
            return None
        *kept, popped = _items(messages[-1])
        parent = messages[-1]["parent_id"]
        if kept:
            request = self._requests.store(kept, after_message_id=parent, from_start=not parent)
            await self._client.append_messages(**request)
        else:
            target = {"message_id": parent} if parent else {"to_start": True}
            await self._client.roll_back_session(scope=self._requests.scope, **target)
        return popped

    async def clear_session(self) -> None:
        """Erases the session, with the facts that were found in it."""
        self._begin_turn()
        await self._client.delete_session(scope=self._requests.scope)

    async def _messages(self) -> list[Json]:
        scope, messages, token = self._requests.scope, [], ""
        while True:
            page = await self._client.list_messages(scope=scope, page_size=1000, page_token=token)
            for message in page["messages"]:
                if message["id"] in page["oversized"]:
                    message = (await self._client.get_message(scope=scope, message_id=message["id"]))["message"]
                messages.append(message)
            if not (token := page["next_page_token"]):
                return messages


def _definition(tool: FunctionTool) -> str:
    fields = {"name": tool.name, "description": tool.description, "parameters": tool.params_json_schema}
    return encode({"type": "function", **fields})


def _items(message: Json) -> list[Json]:
    text = message["content"]
    attachments = [json.loads(part["data"]) for part in message["parts"] if _is_attachment(part)]
    content = [*([{"type": "input_text", "text": text}] if text else []), *attachments] if attachments else text
    if message["role"] == "ROLE_TOOL":
        return [{"type": "function_call_output", "call_id": message["tool_call_id"], "output": content}]
    calls = [
        {"type": "function_call", "call_id": call["id"], "name": call["name"], "arguments": call["arguments"]}
        for call in message["tool_calls"]
        if not message["interrupted"]
    ]
    return calls if calls and not content else [{"role": _ROLES[message["role"]], "content": content}, *calls]


def _is_attachment(part: Json) -> bool:
    return part["kind"] in ("PART_KIND_IMAGE", "PART_KIND_FILE") and "responses" in part["media_type"]
