"""The largest request of each kind that a server takes."""

import base64
import json
import random
from bisect import bisect_left
from collections.abc import Callable
from typing import NamedTuple

import grpc

from memory_model import Json
from sidecar import SERVICE
from wire import encoded, said

NOTES = {"collection": {"name": "notes"}}


class Kind(NamedTuple):
    rpc: str
    # The request with that many lines, or other items.
    request: Callable[[int], Json]
    # Where the protos state it.
    most_items: int = 1 << 30


def numbers(count: int) -> range:
    """All as long, so that a request grows evenly."""
    return range(10**6, 10**6 + count)


def log(lines: int) -> str:
    return "".join(f"step {line} compiled module_{line * 31 % 9973:04} in {line * 2} ms\n" for line in numbers(lines))


def prose(lines: int) -> str:
    return "".join(f"Barge {line} passed the mill at dawn. 第{line}条船傍晚到了码头。\n" for line in numbers(lines))


def rows(count: int) -> str:
    return json.dumps([{"id": row, "at": [row % 7, row % 9]} for row in numbers(count)], separators=(",", ":"))


def turns(count: int) -> list[Json]:
    return [
        {"role": ["ROLE_USER", "ROLE_ASSISTANT"][turn % 2], "content": f"Barge {turn} passed the mill at dawn."}
        for turn in numbers(count)
    ]


def tool_round(output: str) -> list[Json]:
    call = {"role": "ROLE_ASSISTANT", "tool_calls": [{"id": "c", "name": "build"}]}
    return [*said("Which step was slow?"), call, {"role": "ROLE_TOOL", "tool_call_id": "c", "content": output}]


def image(lines: int) -> Json:
    data = base64.b64encode(random.Random(1).randbytes(64 * lines)).decode()
    return {"messages": [{"role": "ROLE_USER", "parts": [{"kind": "PART_KIND_IMAGE", "data": data}]}]}


def provider_history(count: int) -> Json:
    messages = [it | {"role": it["role"].removeprefix("ROLE_").lower()} for it in turns(count)]
    return {"provider_messages": {"format": "FORMAT_OPENAI_CHAT", "json": json.dumps(messages)}}


def prompt(**fields: object) -> Json:
    return {"messages": said("When did the barge pass?"), "max_prompt_tokens": 8000} | fields


KINDS = {
    "long message": Kind("AppendMessages", lambda n: {"messages": said(prose(n))}),
    "many messages": Kind("AppendMessages", lambda n: {"messages": turns(n)}, 100_000),
    "provider history": Kind("AppendMessages", provider_history, 100_000),
    "image": Kind("AppendMessages", image),
    "tool result": Kind("BuildPrompt", lambda n: prompt(messages=tool_round(log(n)))),
    "passage": Kind("BuildPrompt", lambda n: prompt(passages=[{"text": prose(n)}])),
    "log": Kind("Condense", lambda n: {"content": log(n), "query": "module_4242"}),
    "rows": Kind("Condense", lambda n: {"content": rows(n)}),
    "long document": Kind("PutDocuments", lambda n: NOTES | {"documents": [{"id": "d", "content": prose(n)}]}),
    "many documents": Kind(
        "PutDocuments",
        lambda n: NOTES | {"documents": [{"id": str(id), "content": prose(10)} for id in numbers(n)]},
        10_000,
    ),
    "synonyms": Kind(
        "PutSynonyms",
        lambda n: NOTES | {"synonyms": [{"phrases": [f"{it}x{one}" for one in range(100)]} for it in numbers(n)]},
        10_000,
    ),
    "query": Kind("Search", lambda n: {"query": prose(n)}),
    "text to count": Kind("CountTokens", lambda n: {"text": prose(n)}),
    "messages to count": Kind("CountTokens", lambda n: {"messages": [{"role": "ROLE_USER"}] * n}, 100_000),
}


def padded(size: int) -> bytes:
    """An unknown field: one byte of tag, four of length, and zeros."""
    zeros = size - 5
    return bytes([15 << 3 | 2, *(zeros >> shift & 127 | 128 for shift in (0, 7, 14)), zeros >> 21]) + bytes(zeros)


def most_bytes(channel: grpc.Channel) -> int:
    """The size of the largest request that the server takes, found by trying."""

    def is_refused(size: int) -> bool:
        try:
            channel.unary_unary(f"{SERVICE}/GetStatus")(padded(size))
        except grpc.RpcError as error:
            assert error.code() == grpc.StatusCode.RESOURCE_EXHAUSTED, error
            return True
        return False

    ceiling = next(1 << power for power in range(20, 28) if is_refused(1 << power))
    return bisect_left(range(ceiling), True, lo=5, key=is_refused) - 1


def largest(kind: Kind, size: int) -> bytes:
    """Encoded, with no scope. It comes within a few percent of `size`, unless it has the most items first."""
    count = min(kind.most_items, 99 * size // len(encoded(kind.rpc, kind.request(100))))
    request = encoded(kind.rpc, kind.request(count))
    assert len(request) <= size
    return request
