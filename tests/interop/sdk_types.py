"""Checks a request body against the types of its provider's official SDK."""

import json
from collections.abc import Iterator
from functools import cache
from typing import Any

from anthropic.types.message_create_params import MessageCreateParamsNonStreaming
from google.genai.types import Content, Tool
from openai.types.chat.completion_create_params import CompletionCreateParamsNonStreaming
from openai.types.responses.response_create_params import ResponseCreateParamsNonStreaming
from pydantic import TypeAdapter

from rules import Json

REQUESTS = {
    "openai_chat": CompletionCreateParamsNonStreaming,
    "openai_responses": ResponseCreateParamsNonStreaming,
    "anthropic": MessageCreateParamsNonStreaming,
}


def check(format: str, body: Json) -> None:
    """Raises pydantic's ValidationError."""
    if format != "gemini":
        # A prompt in another format than the caller's has no model or limit of its own.
        return _exhaust(_adapter(format).validate_python({"model": "any", "max_tokens": 1, **body}))
    for content in [*body["contents"], body.get("systemInstruction", {})]:
        Content.model_validate_json(json.dumps(content))
    for tool in body.get("tools", []):
        Tool.model_validate(tool)


@cache
def _adapter(format: str) -> TypeAdapter[Any]:
    return TypeAdapter(REQUESTS[format])


def _exhaust(value: Any) -> None:
    """Pydantic checks an iterable only as it is read."""
    if isinstance(value, dict | list | Iterator):
        for inner in value.values() if isinstance(value, dict) else value:
            _exhaust(inner)
