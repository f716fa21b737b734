"""The middleware: memcar's prompt in place of the agent's history, and the reply stored after."""

import asyncio
from collections.abc import Awaitable, Callable, Iterator, Mapping
from contextlib import contextmanager
from contextvars import ContextVar
from functools import lru_cache
from itertools import count, takewhile
from typing import Any

from langchain.agents.middleware import AgentMiddleware, ModelRequest, ModelResponse
from langchain_core.callbacks import BaseCallbackHandler
from langchain_core.messages import AIMessage, AnyMessage
from langchain_core.runnables.config import var_child_runnable_config
from langchain_core.tools import BaseTool, StructuredTool, ToolException
from langchain_core.tracers.context import register_configure_hook
from langchain_core.utils.function_calling import convert_to_openai_tool
from langgraph.runtime import get_runtime

from .._client import Client
from .._plain import Json
from .._session import Format, Requests, body_of, encode, tools_of
from ._anthropic import Anthropic
from ._chat import Chat

_REMEMBERED_OPENINGS = 4096
_REMEMBERED_TOOLS = 1024


class _Listener(BaseCallbackHandler):
    """Keeps the text of a stream, which LangChain throws away when the stream breaks off."""

    run_inline = True

    def __init__(self) -> None:
        # A model reports tokens, events or both.
        self._tokens: list[str] = []
        self._deltas: list[str] = []

    def text(self) -> str:
        return "".join(self._tokens) or "".join(self._deltas)

    def on_chat_model_start(self, *args: Any, **kwargs: Any) -> None:
        self._tokens, self._deltas = [], []

    def on_llm_new_token(self, token: Any, *, chunk: Any = None, **kwargs: Any) -> None:
        self._tokens.append(chunk.text if chunk else token)

    def on_stream_event(self, event: Any, **kwargs: Any) -> None:
        if (delta := event.get("delta") or {}).get("type") == "text-delta":
            self._deltas.append(delta["text"])


_listener: ContextVar[_Listener | None] = ContextVar("memcar_listener", default=None)
register_configure_hook(_listener, inheritable=False)


class _Turn:
    """One call of the model, and the requests around it."""

    def __init__(self, memory: "MemcarMiddleware", request: ModelRequest[Any]) -> None:
        model = request.model
        self._codec = Anthropic(model) if getattr(model, "_llm_type", "") == "anthropic-chat" else Chat()
        self._requests = memory._requests(request.runtime.context, self._codec.format)
        self._request = request
        self._leading = list(takewhile(lambda message: message.type == "system", request.messages))
        self._system = "\n\n".join(filter(None, (it.text for it in (request.system_message, *self._leading) if it)))
        history = request.messages[len(self._leading) :]
        # A lone message is a new turn even if it repeats the last one, unless this very message is being retried.
        is_new = len(history) == 1 and next(memory._sendings(*self._requests.scope.values(), history[0].id)) == 0
        name = getattr(model, "model_name", None) or getattr(model, "model", None)
        self.prompt = {"model": name if isinstance(name, str) else ""} | self._requests.prompt(
            [self._codec.write(message) for message in history],
            system=self._system,
            tools=[memory._definition(tool) for tool in request.tools],
            whole_history=not is_new,
        )
        self.reply: Json | None = None

    def request(self, prompt: Json) -> ModelRequest[Any]:
        messages: list[AnyMessage] = self._codec.read(body_of(prompt), bool(self._system))
        return self._request.override(messages=[*self._leading, *messages])

    def finish(self, response: ModelResponse[Any]) -> ModelResponse[Any]:
        self.reply = self._requests.store([self._codec.write(message) for message in response.result])
        return response

    @contextmanager
    def listening(self) -> Iterator[None]:
        listener = _Listener()
        token = _listener.set(listener)
        try:
            yield
        except BaseException:
            if text := listener.text():
                self.reply = self._requests.store([self._codec.write(AIMessage(text))], interrupted=True)
            raise
        finally:
            _listener.reset(token)


class MemcarMiddleware(AgentMiddleware[Any, Any]):
    """Gives an agent memory, and the tools memory_search and memory_expand.

    `user_id`, `session_id` and `tenant` are read from each run's context, or else from its `configurable`, where
    `thread_id` also names the session. The arguments serve for a run that has none. `options` are fields of
    BuildPrompt, such as `max_prompt_tokens`.
    """

    def __init__(
        self, user: str = "", session: str = "", *, tenant: str = "", client: Client | None = None, **options: Any
    ) -> None:
        self._client = client or Client()
        self._user, self._session, self._tenant, self._options = user, session, tenant, options
        self._sendings = lru_cache(_REMEMBERED_OPENINGS)(lambda *_: count())
        self._definitions: dict[int, tuple[BaseTool, str]] = {}
        self.tools = [self._tool(**tool["function"]) for tool in tools_of(self._client.get_tool_definitions())]

    def wrap_model_call(
        self, request: ModelRequest[Any], handler: Callable[[ModelRequest[Any]], ModelResponse[Any]]
    ) -> ModelResponse[Any]:
        turn = _Turn(self, request)
        request = turn.request(self._client.build_prompt(**turn.prompt))
        try:
            with turn.listening():
                return turn.finish(handler(request))
        finally:
            if turn.reply:
                self._client.append_messages(**turn.reply)

    async def awrap_model_call(
        self, request: ModelRequest[Any], handler: Callable[[ModelRequest[Any]], Awaitable[ModelResponse[Any]]]
    ) -> ModelResponse[Any]:
        turn = _Turn(self, request)
        request = turn.request(await self._client.aio.build_prompt(**turn.prompt))
        try:
            with turn.listening():
                return turn.finish(await handler(request))
        finally:
            if turn.reply:
                await asyncio.shield(self._client.aio.append_messages(**turn.reply))

    def _requests(self, context: Any, format: Format = "openai_chat") -> Requests:
        configured = (var_child_runnable_config.get() or {}).get("configurable", {})

        def find(key: str) -> str:
            value = context.get(key) if isinstance(context, Mapping) else getattr(context, key, None)
            value = configured.get(key) if value is None else value
            return "" if value is None else str(value)

        user, session = find("user_id") or self._user, find("session_id") or find("thread_id") or self._session
        if not user or not session:
            raise ValueError(
                "memcar needs a user and a session: give them to MemcarMiddleware, "
                "or put user_id and session_id (or thread_id) into the run's context or configurable"
            )
        return Requests(user, session, format, find("tenant") or self._tenant, **self._options)

    def _definition(self, tool: BaseTool | Json) -> str:
        if isinstance(tool, dict):
            return encode(tool)
        # Deriving a schema takes longer than a whole turn. The entry holds the tool, so that its id is not reused.
        known = self._definitions.get(id(tool))
        if not known:
            if len(self._definitions) >= _REMEMBERED_TOOLS:
                self._definitions.clear()
            known = self._definitions[id(tool)] = (tool, encode(convert_to_openai_tool(tool)))
        return known[1]

    def _tool(self, name: str, description: str, parameters: Json, **_: Any) -> BaseTool:
        def request(arguments: Json) -> Json:
            return self._requests(get_runtime().context).call_tool(name, arguments)

        def content(result: Json) -> str:
            if result["is_error"]:
                raise ToolException(result["content"])
            return str(result["content"])

        def call(**arguments: Any) -> str:
            return content(self._client.call_tool(**request(arguments)))

        async def call_async(**arguments: Any) -> str:
            return content(await self._client.aio.call_tool(**request(arguments)))

        return StructuredTool(
            name=name,
            description=description,
            args_schema=parameters,
            func=call,
            coroutine=call_async,
            handle_tool_error=True,
        )
