"""Each limit that the protos state takes a request that is at it, and names the field of one that is just over."""

import subprocess
from collections.abc import Callable
from pathlib import Path
from typing import Any, NamedTuple

import grpc
import pytest

from largest_requests import NOTES, most_bytes, padded
from sidecar import BINARY, SERVICE, RpcError, Sidecar, refused_start
from wire import Json, bearer, channel_to, encoded, over_http, tokens_file


class Bound(NamedTuple):
    rpc: str
    field: str
    most: int
    # The request with that many bytes or items.
    request: Callable[[int], Json]
    # An RPC that must come first, and its request.
    given: tuple[str, Json] | None = None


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
    Bound("ListMessages", "roles", 1000, lambda n: {"roles": ["ROLE_USER"] * n}),
    Bound("DeleteMessages", "message_ids", 1000, lambda n: {"message_ids": names(n)}),
    Bound("DeleteMessages", "handles", 1000, lambda n: {"handles": [f"{it:016x}" for it in range(n)]}),
    Bound("MergeTopics", "into_topic", 256, lambda n: {"into_topic": text(n)}, ("AppendMessages", message())),
    Bound("ForkSession", "new_session_id", 256, lambda n: {"new_session_id": text(n)}, ("AppendMessages", message())),
    Bound("Search", "collections", 100, lambda n: {"query": "river", "collections": names(n)}),
    Bound("Search", "session_ids", 1000, lambda n: {"query": "river", "filter": {"session_ids": names(n)}}),
    Bound("Search", "sources", 1000, lambda n: {"query": "river", "filter": {"sources": names(n)}}),
    Bound("GetNeighbourhood", "depth", 3, lambda n: {"name": "Acme", "depth": n}, ("PutEntity", entity())),
    *strings("Condense", lambda **it: {"content": "Hello."} | it, tool_name=256),
    *strings("PutFact", lambda **it: {"text": "Hello."} | it, text=4096, subject=256, attribute=256, value=4096),
    *strings("PutEntity", entity, name=256),
    *strings("PutRelation", relation, label=256, to=256, **{"from": 256}),
    Bound("PutEntity", "aliases", 100, lambda n: entity(aliases=names(n))),
    Bound("PutEntity", "aliases", 256, lambda n: entity(aliases=[text(n)])),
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
    if bound.given:
        memcar.call(bound.given[0], **scope | bound.given[1])

    with pytest.raises(RpcError, match=f"400.*{bound.field}"):
        memcar.call(bound.rpc, **scope | bound.request(bound.most + 1))

    memcar.call(bound.rpc, **scope | bound.request(bound.most))


@pytest.mark.parametrize(
    ("field", "request_with"),
    [
        ("importance", lambda it: prompt(**message(importance=it))),
        ("relevance", lambda it: prompt(passages=[{"text": "Hello.", "relevance": it}])),
        ("min_relevance", lambda it: prompt(min_relevance=it)),
    ],
)
def test_a_fraction_is_from_0_to_1(memcar: Sidecar, field: str, request_with: Callable[[float], Json]) -> None:
    scope = {"user_id": f"fraction-{field}", "session_id": "monday"}
    for within, beyond in [(0, -0.001), (1, 1.001)]:
        memcar.call("BuildPrompt", scope=scope, **request_with(within))
        with pytest.raises(RpcError, match=f"400.*{field}"):
            memcar.call("BuildPrompt", scope=scope, **request_with(beyond))


def test_a_list_of_synonyms_has_two_phrases_at_least(memcar: Sidecar) -> None:
    memcar.call("PutSynonyms", scope={"user_id": "least"}, **synonyms([names(2)]))
    with pytest.raises(RpcError, match="400.*phrases"):
        memcar.call("PutSynonyms", scope={"user_id": "least"}, **synonyms([names(1)]))


def test_a_tools_answer_has_100_tokens_at_least(memcar: Sidecar) -> None:
    name = memcar.call("GetToolDefinitions")["tools"][0]["name"]
    request = {"scope": {"user_id": "least"}, "name": name, "arguments": "{}", "model": "gpt-4o"}
    memcar.call("CallTool", **request, max_tokens=100)
    with pytest.raises(RpcError, match="BUDGET_TOO_SMALL"):
        memcar.call("CallTool", **request, max_tokens=99)


def test_the_state_is_limited_as_a_whole(memcar: Sidecar) -> None:
    scope = {"user_id": "state", "session_id": "monday"}
    memcar.call("UpdateSessionState", scope=scope, slots={"a": {"value": text(2047)}})
    with pytest.raises(RpcError, match="400.*slots"):
        memcar.call("UpdateSessionState", scope=scope, slots={"b": {"value": text(2048)}})
    memcar.call("UpdateSessionState", scope=scope, slots={"b": {"value": text(2047)}})


def test_a_token_has_16_characters_at_least(tmp_path: Path) -> None:
    tokens = tmp_path / "tokens.toml"
    tokens.write_text(tokens_file({"t" * 15: ([""], "read")}))
    assert "16 or more" in refused_start(tmp_path / "data", "--tokens", str(tokens))
    tokens.write_text(tokens_file({"t" * 16: ([""], "read")}))
    with Sidecar(tmp_path / "data", "--tokens", str(tokens)) as memcar:
        assert over_http(memcar, "GetStatus", {}, bearer("t" * 16)).code == "OK"


def test_a_policy_file_may_have_1_mib_and_no_byte_more(tmp_path: Path) -> None:
    def is_accepted(size: int) -> bool:
        (tmp_path / "policy.toml").write_text("#" * size)
        return not subprocess.run([BINARY, "config", "check", tmp_path / "policy.toml"], capture_output=True).returncode

    assert is_accepted(1 << 20) and not is_accepted((1 << 20) + 1)


def test_a_request_may_have_32_mib_and_no_byte_more(tmp_path: Path) -> None:
    with Sidecar(tmp_path, "--memory-mib", "16384") as memcar, channel_to(memcar.address) as channel:
        get_status = channel.unary_unary(f"{SERVICE}/GetStatus")
        with pytest.raises(grpc.RpcError, match="32 MiB"):
            get_status(padded((32 << 20) + 1))
        assert get_status(padded(32 << 20))


def test_a_small_container_says_how_large_a_request_it_takes(tmp_path: Path) -> None:
    with Sidecar(tmp_path, "--memory-mib", "256") as memcar, channel_to(memcar.address) as channel:
        most, get_status = most_bytes(channel), channel.unary_unary(f"{SERVICE}/GetStatus")
        # The size in the refusal includes the five bytes of gRPC's frame.
        with pytest.raises(grpc.RpcError, match=f"over the {(most + 5) >> 20} MiB"):
            get_status(padded(most + 1))
        assert get_status(padded(most))


def test_a_request_may_have_about_400_000_nested_messages(memcar: Sidecar) -> None:
    def with_calls(count: int) -> bytes:
        thousand = encoded("CountTokens", {"messages": [{"role": "ROLE_ASSISTANT", "tool_calls": [{}] * 999}]})
        return thousand * (count // 1000)

    with channel_to(memcar.address) as channel:
        count_tokens = channel.unary_unary(f"{SERVICE}/CountTokens")
        with pytest.raises(grpc.RpcError, match="too many items"):
            count_tokens(with_calls(420_000))
        assert count_tokens(with_calls(400_000))
