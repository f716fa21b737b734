"""One conversation in a provider's format: its messages go in, and the body to post comes out."""

import json
from typing import Any, Literal, get_args

from ._plain import Json

Format = Literal["openai_chat", "openai_responses", "anthropic", "gemini"]

_FORMATS = {name: f"FORMAT_{name.upper()}" for name in get_args(Format)}
# The options of a prompt that hold for the memory tools too.
_TOOL_OPTIONS = ("model", "encoding", "now", "time_zone", "collections")


def _dump_model(value: Any) -> Any:
    if not hasattr(value, "model_dump"):
        raise TypeError(f"a {type(value).__name__} cannot be sent as JSON")
    return value.model_dump(mode="json", by_alias=True, exclude_unset=True, exclude_none=True)


encode = json.JSONEncoder(separators=(",", ":"), default=_dump_model, check_circular=False).encode


def _text(value: Any) -> str:
    return value if isinstance(value, str) else encode(value)


def body_of(response: Json) -> Json:
    body: Json = json.loads(response["provider_json"])
    return body


def tools_of(response: Json) -> list[Json]:
    return [json.loads(tool["json"]) for tool in response["tools"]]


class Requests:
    """Writes a conversation's requests, for whichever client sends them."""

    def __init__(self, user: str, session: str, format: Format, tenant: str = "", **options: Any) -> None:
        if format not in _FORMATS:
            raise ValueError(f"format must be one of {', '.join(_FORMATS)}, not {format!r}")
        self.scope = {"tenant": tenant, "user_id": user, "session_id": session}
        self.format = _FORMATS[format]
        self.options = options

    def prompt(self, messages: Any, **options: Any) -> Json:
        provider_messages = {"format": self.format, "json": _text(messages)}
        return {"scope": self.scope, "provider_messages": provider_messages, **self.options, **options}

    def store(self, messages: Any, interrupted: bool = False, **options: Any) -> Json:
        provider_messages = {"format": self.format, "json": _text(messages), "interrupted": interrupted}
        return {"scope": self.scope, "provider_messages": provider_messages, **options}

    def call_tool(self, name: str, arguments: Any, **options: Any) -> Json:
        shared = {key: self.options[key] for key in _TOOL_OPTIONS if key in self.options}
        return {"scope": self.scope, "name": name, "arguments": _text(arguments), **shared, **options}


class _Handle:
    def __init__(self, client: Any, user: str, session: str, format: Format, **options: Any) -> None:
        self._client = client
        self._requests = Requests(user, session, format, **options)
        self.scope = self._requests.scope


class Session(_Handle):
    """Messages are dictionaries, an SDK's objects or JSON text: one, a list, a request's body or a response's."""

    def prompt(self, messages: Any, **options: Any) -> Json:
        """Stores the new messages, and returns the body to post. `options` are fields of BuildPrompt."""
        return body_of(self._client.build_prompt(**self._requests.prompt(messages, **options)))

    def store(self, messages: Any, *, interrupted: bool = False, **options: Any) -> list[str]:
        """Stores the model's reply, or any other messages, and returns their ids."""
        request = self._requests.store(messages, interrupted, **options)
        return list(self._client.append_messages(**request)["message_ids"])

    def tools(self) -> list[Json]:
        """The definitions of memory_expand and memory_search."""
        return tools_of(self._client.get_tool_definitions(format=self._requests.format))

    def call_tool(self, name: str, arguments: str | Json, **options: Any) -> str:
        """Runs the model's call of one of those tools, and returns the result to send back."""
        return str(self._client.call_tool(**self._requests.call_tool(name, arguments, **options))["content"])


class AsyncSession(_Handle):
    """As `Session`, for asyncio."""

    async def prompt(self, messages: Any, **options: Any) -> Json:
        return body_of(await self._client.build_prompt(**self._requests.prompt(messages, **options)))

    async def store(self, messages: Any, *, interrupted: bool = False, **options: Any) -> list[str]:
        request = self._requests.store(messages, interrupted, **options)
        return list((await self._client.append_messages(**request))["message_ids"])

    async def tools(self) -> list[Json]:
        return tools_of(await self._client.get_tool_definitions(format=self._requests.format))

    async def call_tool(self, name: str, arguments: str | Json, **options: Any) -> str:
        return str((await self._client.call_tool(**self._requests.call_tool(name, arguments, **options)))["content"])
