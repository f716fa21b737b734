"""Each limit that the protos state takes a request that is at it, and names the field of one that is just over."""

from collections.abc import Callable
from pathlib import Path
from typing import Any, NamedTuple

import grpc
import pytest

from sidecar import SERVICE, RpcError, Sidecar
from wire import Json, channel_to

NOTES = {"collection": {"name": "notes"}}


class Bound(NamedTuple):
    rpc: str
    field: str
    most: int
    # The request with that many bytes or items.
    request: Callable[[int], Json]


def text(size: int) -> str:
    """Limits count bytes, and these characters have three."""
    return "河" * (size // 3) + "a" * (size % 3)


def names(count: int) -> list[str]:
    return [f"n{number}" for number in range(count)]


def message(**fields: Any) -> Json:
    return {"messages": [{"role": "ROLE_USER", "content": "Hello."} | fields]}


def call(**fields: Any) -> Json:
    return message(role="ROLE_ASSISTANT", tool_calls=[{"id": "c", "name": "look"} | fields])


def prompt(**fields: Any) -> Json:
    return message() | {"max_prompt_tokens": 2000} | fields


def document(**fields: Any) -> Json:
    return NOTES | {"documents": [{"id": "d", "content": "Hello."} | fields]}


def relation(**fields: Any) -> Json:
    return {"relation": {"from": "Acme", "label": "supplies", "to": "Borealis"} | fields}


def strings(rpc: str, request: Callable[..., Json], **limits: int) -> list[Bound]:
    return [Bound(rpc, key, most, lambda n, key=key: request(**{key: text(n)})) for key, most in limits.items()]


def part(**fields: Any) -> Json:
    return message(parts=[{"kind": "PART_KIND_IMAGE", "data": "AAAA"} | fields])


def synonyms(lists: list[list[str]]) -> Json:
    return NOTES | {"synonyms": [{"phrases": phrases} for phrases in lists]}


def entity(**fields: Any) -> Json:
    return {"entity": {"name": "Acme"} | fields}


BOUNDS = [
    *strings(
        "AppendMessages",
        lambda **it: message() | {"scope": {"user_id": "u", "session_id": "s"} | it},
        tenant=128,
        user_id=256,
        session_id=256,
    ),
    *strings("AppendMessages", lambda **it: message() | it, request_id=256),
    *strings("AppendMessages", message, id=256, name=256, source=256, topic=256),
    *strings("AppendMessages", lambda **it: message(role="ROLE_TOOL", **it), tool_call_id=1024),
    *strings("AppendMessages", call, id=1024, name=256),
    *strings("AppendMessages", part, media_type=256),
    Bound("AppendMessages", "metadata", 65536, lambda n: message(metadata={"k": text(n - 1)})),
    Bound("AppendMessages", "messages", 100_000, lambda n: {"messages": [{"role": "ROLE_USER", "content": "a"}] * n}),
    Bound("BuildPrompt", "collections", 100, lambda n: prompt(collections=names(n))),
    Bound("BuildPrompt", "passages", 1000, lambda n: prompt(passages=[{"text": it} for it in names(n)])),
    Bound("BuildPrompt", "result_caps", 1000, lambda n: prompt(result_caps=dict.fromkeys(names(n), {"never": True}))),
    *strings("BuildPrompt", lambda **it: prompt(passages=[{"text": "Hello."} | it]), title=256),
    Bound("UpdateSessionState", "slots", 4096, lambda n: {"slots": {"k": {"value": text(n - 1)}}}),
    Bound("DeleteMessages", "message_ids", 1000, lambda n: {"message_ids": names(n)}),
    *strings("Condense", lambda **it: {"content": "Hello."} | it, tool_name=256),
    *strings("PutFact", lambda **it: {"text": "Hello."} | it, text=4096, subject=256, attribute=256, value=4096),
    *strings("PutEntity", entity, name=256),
    *strings("PutRelation", relation, label=256, to=256),
    Bound("PutEntity", "aliases", 100, lambda n: entity(aliases=names(n))),
    Bound("PutEntity", "roles", 100, lambda n: entity(roles=names(n))),
    Bound("PutEntity", "roles", 256, lambda n: entity(roles=[text(n)])),
    *strings("PutDocuments", lambda **it: document() | {"collection": it}, name=256),
    *strings("PutDocuments", document, id=1024, title=256, source=256),
    Bound("PutDocuments", "metadata", 65536, lambda n: document(metadata={"k": text(n - 1)})),
    Bound(
        "PutDocuments",
        "documents",
        10_000,
        lambda n: NOTES | {"documents": [{"id": i, "content": i} for i in names(n)]},
    ),
    Bound("PutSynonyms", "synonyms", 10_000, lambda n: synonyms([[it, f"{it}x"] for it in names(n)])),
    Bound("PutSynonyms", "phrases", 100, lambda n: synonyms([names(n)])),
    Bound("PutSynonyms", "phrases", 256, lambda n: synonyms([["river", text(n)]])),
]


def name_of(bound: Bound) -> str:
    return f"{bound.rpc}-{bound.field}-{bound.most}"


@pytest.mark.parametrize("bound", BOUNDS, ids=name_of)
def test_a_limit_is_exact(memcar: Sidecar, bound: Bound) -> None:
    scope = {"scope": {"user_id": f"bound-{BOUNDS.index(bound)}", "session_id": "monday"}}

    with pytest.raises(RpcError, match=f"400.*{bound.field}"):
        memcar.call(bound.rpc, **scope | bound.request(bound.most + 1))

    memcar.call(bound.rpc, **scope | bound.request(bound.most))


def test_a_page_is_cut_to_its_most(memcar: Sidecar) -> None:
    scope = {"user_id": "pages", "session_id": "monday"}
    memcar.call(
        "AppendMessages", scope=scope, messages=[{"role": "ROLE_USER", "content": f"river {it}"} for it in names(1001)]
    )
    memcar.call("PutDocuments", scope=scope, **NOTES, documents=[{"id": it, "content": it} for it in names(1001)])

    for size in [1000, 1001]:
        assert len(memcar.call("ListMessages", scope=scope, page_size=size)["messages"]) == 1000
        assert len(memcar.call("ListDocuments", scope=scope, **NOTES, page_size=size)["documents"]) == 1000
        assert 10 < len(memcar.call("Search", scope=scope, query="river", limit=size)["hits"]) <= 1000


def test_a_request_may_have_32_mib_and_no_byte_more(tmp_path: Path) -> None:
    def padded(size: int) -> bytes:
        """An unknown field: one byte of tag, four of length, and zeros."""
        zeros = size - 5
        return bytes([15 << 3 | 2, *(zeros >> shift & 127 | 128 for shift in (0, 7, 14)), zeros >> 21]) + bytes(zeros)

    with Sidecar(tmp_path, "--memory-mib", "1024") as memcar, channel_to(memcar.address) as channel:
        get_status = channel.unary_unary(f"{SERVICE}/GetStatus")
        with pytest.raises(grpc.RpcError, match="32 MiB"):
            get_status(padded((32 << 20) + 1))
        assert get_status(padded(32 << 20))
