"""What each provider demands of a request body, written from the providers' rules and not from memcar's code.

`problems(format, body)` lists what a provider would reject the body for. An empty list means that it is accepted.
"""

import hashlib
import json
import re
from collections.abc import Callable, Iterator
from typing import Any

Json = dict[str, Any]

CHAT_PARTS = {
    "system": {"text"},
    "developer": {"text"},
    "user": {"text", "image_url", "input_audio", "file"},
    "assistant": {"text", "refusal"},
    "tool": {"text"},
}
RESPONSES_INPUT_PARTS = {"input_text", "input_image", "input_file", "input_audio"}
RESPONSES_OUTPUT_PARTS = {"output_text", "refusal"}
RESPONSES_CALLS = {"function_call", "custom_tool_call", "computer_call", "shell_call", "apply_patch_call"}
THINKING = {"thinking", "redacted_thinking"}
ANTHROPIC_BLOCKS = {
    "user": {"text", "image", "document", "search_result", "tool_result"},
    "assistant": {"text", "tool_use", "server_tool_use", "web_search_tool_result"} | THINKING,
}
ANTHROPIC_IMAGES = {"image/jpeg", "image/png", "image/gif", "image/webp"}
GEMINI_DATA = {
    "text",
    "inlineData",
    "fileData",
    "functionCall",
    "functionResponse",
    "executableCode",
    "codeExecutionResult",
}


def problems(format: str, body: Json) -> list[str]:
    """`format` is one of the keys of CHECKS."""
    try:
        return list(CHECKS[format](body))
    except (KeyError, TypeError, AttributeError, IndexError) as error:
        return [f"a field is missing or has the wrong type: {error!r}"]


def openai_chat(body: Json) -> Iterator[str]:
    if not body["messages"]:
        yield "messages: empty"
    waiting: list[str] = []
    for index, message in enumerate(body["messages"]):
        at, role, content = f"messages[{index}]", message["role"], message.get("content")
        if role not in CHAT_PARTS:
            yield f"{at}: unknown role {role}"
        elif isinstance(content, list):
            if not content or any(part["type"] not in CHAT_PARTS[role] for part in content):
                yield f"{at}: content that this role cannot have"
        elif not isinstance(content, str) and not (message.get("tool_calls") or message.get("refusal")):
            yield f"{at}: no content"
        if role == "tool":
            if message["tool_call_id"] in waiting:
                waiting.remove(message["tool_call_id"])
            else:
                yield f"{at}: a tool message without its call"
            continue
        if waiting:
            yield f"{at}: calls {waiting} are unanswered"
        if message.get("tool_calls") == []:
            yield f"{at}: empty tool_calls"
        calls = message.get("tool_calls") or []
        waiting = [call["id"] for call in calls]
        if "" in waiting or len(set(waiting)) < len(waiting):
            yield f"{at}: an empty or repeated call id"
        if any(call["type"] == "function" and not isinstance(call["function"]["arguments"], str) for call in calls):
            yield f"{at}: arguments must be a string"
    if waiting:
        yield f"calls {waiting} are unanswered"


def openai_responses(body: Json) -> Iterator[str]:
    items = [{"role": "user", "content": body["input"]}] if isinstance(body["input"], str) else body["input"]
    if not items:
        yield "input: empty"
    waiting: dict[str, str] = {}
    item_ids: set[str] = set()
    for index, item in enumerate(items):
        at, kind = f"input[{index}]", item.get("type", "message")
        if item.get("id") in item_ids:
            yield f"{at}: a repeated item id"
        if item.get("id"):
            item_ids.add(item["id"])
        if kind == "message":
            allowed = RESPONSES_OUTPUT_PARTS if item["role"] == "assistant" else RESPONSES_INPUT_PARTS
            if item["role"] not in {"system", "developer", "user", "assistant"}:
                yield f"{at}: unknown role {item['role']}"
            if not isinstance(item["content"], str) and any(part["type"] not in allowed for part in item["content"]):
                yield f"{at}: content that this role cannot have"
        elif kind in RESPONSES_CALLS:
            if not item["call_id"] or item["call_id"] in waiting:
                yield f"{at}: an empty or repeated call_id"
            if kind == "function_call" and not isinstance(item["arguments"], str):
                yield f"{at}: arguments must be a string"
            waiting[item["call_id"]] = kind
        elif kind.removesuffix("_output") in RESPONSES_CALLS:
            if waiting.pop(item["call_id"], None) != kind.removesuffix("_output"):
                yield f"{at}: an output without its call"
        elif kind == "reasoning":
            after = items[index + 1] if index + 1 < len(items) else {"role": "user"}
            if after.get("role", "assistant") != "assistant" or after.get("type", "").endswith("_output"):
                yield f"{at}: reasoning without the item that followed it"
    if waiting:
        yield f"calls {list(waiting)} have no output"


def blocks(content: str | list[Json]) -> list[Json]:
    return [{"type": "text", "text": content}] if isinstance(content, str) else content


def signature(body: Json, earlier: list[Json]) -> str:
    """The signature of thinking that followed the messages `earlier`, under the system text and tools of `body`."""

    def bound(content: str | list[Json]) -> list[Json]:
        return [
            {
                key: bound(value) if key == "content" and block.get("type") == "tool_result" else value
                for key, value in block.items()
                if key != "cache_control"
            }
            for block in blocks(content)
            if block.get("type") not in THINKING
        ]

    turns = [[message["role"], bound(message["content"])] for message in earlier]
    signed = [bound(body.get("system") or []), bound(body.get("tools") or []), turns]
    return hashlib.sha256(json.dumps(signed, sort_keys=True).encode()).hexdigest()


def anthropic(body: Json) -> Iterator[str]:
    messages = body["messages"]
    if not messages or messages[0]["role"] != "user" or messages[-1]["role"] != "user":
        yield "messages: the first and last turns must be the user's"
    used: set[str] = set()
    waiting: list[str] = []
    every_block = [*blocks(body.get("system") or []), *(body.get("tools") or [])]
    for index, message in enumerate(messages):
        at, role, content = f"messages[{index}]", message["role"], blocks(message["content"])
        if role not in ANTHROPIC_BLOCKS:
            yield f"{at}: unknown role {role}"
            continue
        if not content:
            yield f"{at}: no content"
        results = [block for block in content if block["type"] == "tool_result"]
        if sorted(block["tool_use_id"] for block in results) != sorted(waiting):
            yield f"{at}: the results do not answer the calls {waiting}"
        if content[: len(results)] != results:
            yield f"{at}: results must come first"
        waiting = [block["id"] for block in content if block["type"] == "tool_use"]
        for call_id in waiting:
            if call_id in used or not re.fullmatch(r"[a-zA-Z0-9_-]+", call_id):
                yield f"{at}: a repeated or malformed tool id {call_id!r}"
            used.add(call_id)
        nested = [inner for block in results if isinstance(block.get("content"), list) for inner in block["content"]]
        for block in content + nested:
            yield from (f"{at}: {problem}" for problem in _anthropic_block(role, block))
            if block["type"] == "thinking" and block["signature"] != signature(body, messages[:index]):
                yield f"{at}: the signature does not match what came before"
        every_block += content + nested
    if sum(bool(block.get("cache_control")) for block in [body, *every_block]) > 4:
        yield "more than 4 cache_control"
    thinks = (body.get("thinking") or {}).get("type") == "enabled"
    # By Anthropic's documentation, a block of the user's that is no tool result begins a new loop.
    in_loop = len(messages) > 1 and all(block["type"] == "tool_result" for block in blocks(messages[-1]["content"]))
    if thinks and in_loop and blocks(messages[-2]["content"])[0]["type"] not in THINKING:
        yield "the last assistant turn of a running tool loop must begin with its thinking"


def _anthropic_block(role: str, block: Json) -> Iterator[str]:
    kind = block["type"]
    if kind not in ANTHROPIC_BLOCKS[role]:
        yield f"a {kind} block in a turn of the {role}"
    if kind == "text" and not block["text"].strip():
        yield "an empty text block"
    if kind == "tool_use" and not isinstance(block["input"], dict):
        yield "a tool's input must be an object"
    if kind in THINKING and block.get("cache_control"):
        yield "cache_control on thinking"
    if kind == "image" and block["source"]["type"] == "base64":
        if block["source"]["media_type"] not in ANTHROPIC_IMAGES:
            yield "an image of an unknown type"


def gemini(body: Json) -> Iterator[str]:
    contents = body["contents"]
    if not contents or contents[-1].get("role") == "model":
        yield "contents: the last turn must not be the model's"
    waiting: list[str] = []
    previous = None
    for index, content in enumerate(contents):
        at, role = f"contents[{index}]", content.get("role", "user")
        parts = [{_camel_case(key): value for key, value in part.items()} for part in content["parts"]]
        if role not in {"user", "model"}:
            yield f"{at}: unknown role {role}"
        if not parts or any(len(GEMINI_DATA & part.keys()) != 1 for part in parts):
            yield f"{at}: a turn needs parts, each with one kind of data"
        responses = [part["functionResponse"] for part in parts if "functionResponse" in part]
        if sorted(response["name"] for response in responses) != sorted(waiting):
            yield f"{at}: the responses do not answer the calls {waiting}"
        if responses and (len(responses) < len(parts) or role != "user"):
            yield f"{at}: a response turn is the user's and holds nothing else"
        calls = [part["functionCall"] for part in parts if "functionCall" in part]
        if calls and (role != "model" or previous != "user"):
            yield f"{at}: a call turn is the model's and follows a user or response turn"
        objects = [response["response"] for response in responses] + [call.get("args", {}) for call in calls]
        if not all(isinstance(value, dict) for value in objects):
            yield f"{at}: args and response must be objects"
        waiting, previous = [call["name"] for call in calls], role


def _camel_case(key: str) -> str:
    return re.sub(r"_(.)", lambda match: match[1].upper(), key)


CHECKS: dict[str, Callable[[Json], Iterator[str]]] = {
    "openai_chat": openai_chat,
    "openai_responses": openai_responses,
    "anthropic": anthropic,
    "gemini": gemini,
}
