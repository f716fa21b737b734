"""LangChain's messages as OpenAI Chat messages and back, for any model.

memcar returns unknown fields and blocks as it got them, so whatever Chat cannot say travels under one key.
"""

import json
from typing import Any

from langchain_core.messages import AIMessage, AnyMessage, BaseMessage, HumanMessage, SystemMessage, ToolMessage

from .._plain import Json
from .._session import Format, encode

_OWN = "langchain"
_ROLES = {"human": "user", "ai": "assistant", "system": "system", "tool": "tool"}
_THINKING_BLOCKS = {"thinking", "redacted_thinking", "reasoning"}
_THINKING_FIELDS = ("reasoning_content", "reasoning", "reasoning_details", "thinking_blocks")
_CALL_BLOCKS = {"tool_use", "tool_call", "function_call", "invalid_tool_call"}
_CHAT_BLOCKS = {"text", "image_url", "input_audio", *_THINKING_BLOCKS}
# The Chat block that memcar counts and drops in the same way.
_CARRIERS = {
    **dict.fromkeys(("image", "input_image"), "image_url"),
    **dict.fromkeys(("file", "input_file", "document", "audio", "video", "media"), "file"),
    **dict.fromkeys(_CALL_BLOCKS, "reasoning"),
}
# Models read these to tell how a message's blocks are spelled.
_METADATA = ("model_provider", "output_version")
_NOT_EXTRA = {"tool_calls", "parsed", *_THINKING_FIELDS}


class Chat:
    format: Format = "openai_chat"

    def write(self, message: BaseMessage) -> Json:
        content = message.content
        role = _ROLES.get(message.type) or getattr(message, "role", "assistant")
        written: Json = {"role": role, "content": content if isinstance(content, str) else _write_blocks(content)}
        own: Json = {}
        if message.name:
            written["name"] = message.name
        if extra := message.additional_kwargs:
            written.update({key: extra[key] for key in _THINKING_FIELDS if extra.get(key)})
            if rest := {key: value for key, value in extra.items() if value is not None and key not in _NOT_EXTRA}:
                own["additional_kwargs"] = rest
        if role == "assistant" and isinstance(message, AIMessage):
            if message.tool_calls or message.invalid_tool_calls:
                written["tool_calls"] = [_write_call(it) for it in (*message.tool_calls, *message.invalid_tool_calls)]
            if not isinstance(content, str):
                own["response_metadata"] = {k: v for k, v in message.response_metadata.items() if k in _METADATA}
        elif role == "tool" and isinstance(message, ToolMessage):
            written["tool_call_id"] = message.tool_call_id
            if message.status != "success":
                own["status"] = message.status
        if own:
            written[_OWN] = own
        return written

    def read(self, body: Json, has_system: bool) -> list[AnyMessage]:
        # The agent sends its own system message, with whatever blocks that has.
        messages = body["messages"]
        return [_read(message) for message in messages[has_system and messages[0]["role"] == "system" :]]


def _write_blocks(content: list[Any]) -> list[Json]:
    blocks = [{"type": "text", "text": block} if isinstance(block, str) else block for block in content]
    has_thinking = any(block.get("type") in _THINKING_BLOCKS for block in blocks)
    # A call's block repeats `tool_calls`. Its place and item id matter only beside thinking, and leave with that.
    return [
        block
        if block.get("type") in _CHAT_BLOCKS
        else {"type": _CARRIERS.get(block.get("type", ""), _OWN), _OWN: block}
        for block in blocks
        if has_thinking or block.get("type") not in _CALL_BLOCKS
    ]


def _write_call(call: Any) -> Json:
    arguments = encode(call["args"]) if isinstance(call["args"], dict) else call["args"] or ""
    return {
        "id": call["id"] or "",
        "type": "function",
        "function": {"name": call["name"] or "", "arguments": arguments},
    }


def _read(message: Json) -> AnyMessage:
    role, content = message["role"], message.get("content") or ""
    fields: Json = {"content": content if isinstance(content, str) else _read_blocks(content), **message.get(_OWN, {})}
    if "name" in message:
        fields["name"] = message["name"]
    if role == "user":
        return HumanMessage(**fields)
    if role == "tool":
        return ToolMessage(tool_call_id=message["tool_call_id"], **fields)
    if role != "assistant":
        return SystemMessage(**fields)
    for key in _THINKING_FIELDS:
        if message.get(key):
            fields.setdefault("additional_kwargs", {})[key] = message[key]
    for call in message.get("tool_calls") or ():
        arguments = _parse(call["function"]["arguments"])
        key = "tool_calls" if isinstance(arguments, dict) else "invalid_tool_calls"
        fields.setdefault(key, []).append({"id": call["id"], "name": call["function"]["name"], "args": arguments})
    return AIMessage(**fields)


def _read_blocks(content: list[Json]) -> list[Json]:
    blocks = [block.get(_OWN, block) for block in content]
    if not any(block.get("type") in _THINKING_BLOCKS for block in blocks):
        # OpenAI refuses a text that names its item once the reasoning before it is gone.
        for block in blocks:
            if block.get("type") == "text":
                block.pop("id", None)
    return blocks


def _parse(arguments: str) -> Json | str:
    try:
        parsed = json.loads(arguments)
    except ValueError:
        return arguments
    return parsed if isinstance(parsed, dict) else arguments
