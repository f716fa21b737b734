"""The API over HTTP/JSON, and who may call it."""

import json
import re
from pathlib import Path

import pytest

from sidecar import ROOT, SERVICE, Sidecar

JSON = {"content-type": "application/json"}
PROTO = (ROOT / "proto/memcar/v1/service.proto").read_text()
RPCS = re.findall(r"^ *rpc (\w+)\((.*);", PROTO, re.MULTILINE)
SCOPE = {"user_id": "web", "session_id": "monday"}
WRITE = json.dumps({"scope": SCOPE, "messages": [{"role": "ROLE_USER", "content": "Hello."}]})


def outcome(memcar: Sidecar, rpc: str, body: str, headers: dict[str, str], method: str = "POST") -> tuple[int, str]:
    """The status, and an error's reason."""
    status, answered, text = memcar.send(method, f"{SERVICE}/{rpc}", body, headers)
    assert answered["content-type"] == "application/json"
    assert not any(name.startswith("access-control-") for name in answered)
    return status, "" if status == 200 else json.loads(text)["error"]["reason"]


def test_every_unary_rpc_is_reachable_and_no_stream_is(memcar: Sidecar) -> None:
    assert len(RPCS) == len(re.findall(r"^ *rpc ", PROTO, re.MULTILINE)) > 0
    for rpc, signature in RPCS:
        expected = [(404, "NO_SUCH_RPC")] if "stream " in signature else [(200, ""), (400, "INVALID_FIELD")]
        assert outcome(memcar, rpc, "{}", JSON) in expected, rpc


def test_fields_may_be_in_camel_case_and_come_back_as_the_protos_name_them(memcar: Sidecar) -> None:
    scope, messages = {"userId": "camel", "sessionId": "monday"}, [{"role": "ROLE_USER", "content": "你好"}]
    response = memcar.call("BuildPrompt", scope=scope, messages=messages, maxPromptTokens=500)
    assert response["messages"][-1]["content"] == "你好" and response["token_count"] > 0


def test_a_text_that_was_cut_inside_an_emoji_is_taken(memcar: Sidecar) -> None:
    scope, messages = {"user_id": "cut", "session_id": "monday"}, [{"role": "ROLE_USER", "content": "😀 \ud83d"}]
    response = memcar.call("BuildPrompt", scope=scope, messages=messages, max_prompt_tokens=500)
    assert response["messages"][-1]["content"] == "😀 \ufffd"


@pytest.mark.parametrize(
    ("rpc", "body", "status", "reason", "named"),
    [
        ("ListMessages", "{", 400, "INVALID_FIELD", "line 1"),
        ("ListMessages", "{} {}", 400, "INVALID_FIELD", "line 1"),
        ("ListMessages", '{"scope": {"usr": "u"}}', 400, "INVALID_FIELD", "usr"),
        ("AppendMessages", '{"messages": [{"content": 7}]}', 400, "INVALID_FIELD", "messages[0].content"),
        ("ListMessages", '{"scope": {"session_id": "s"}}', 400, "INVALID_FIELD", "user_id"),
        ("GetMessage", json.dumps({"scope": SCOPE, "message_id": "m"}), 404, "MESSAGE_NOT_FOUND", "message"),
        ("Remember", "{}", 404, "NO_SUCH_RPC", "BuildPrompt"),
    ],
)
def test_an_error_says_what_is_wrong(
    memcar: Sidecar, rpc: str, body: str, status: int, reason: str, named: str
) -> None:
    answered, _, text = memcar.send("POST", f"{SERVICE}/{rpc}", body, JSON)
    error = json.loads(text)["error"]
    assert (answered, error["reason"]) == (status, reason)
    assert named in error["message"]


@pytest.mark.parametrize(
    ("method", "headers", "reason"),
    [
        ("POST", JSON | {"origin": "https://shop.example"}, "ORIGIN_NOT_ALLOWED"),
        ("POST", JSON | {"origin": "http://127.0.0.1:1"}, "ORIGIN_NOT_ALLOWED"),
        ("POST", JSON | {"origin": "null"}, "ORIGIN_NOT_ALLOWED"),
        ("POST", JSON | {"host": "shop.example", "origin": "http://shop.example"}, "HOST_NOT_ALLOWED"),
        ("POST", JSON | {"host": "localhost.shop.example"}, "HOST_NOT_ALLOWED"),
        ("POST", {"content-type": "text/plain"}, "NOT_JSON"),
        ("POST", {"content-type": "application/grpc"}, "NOT_JSON"),
        ("POST", {}, "NOT_JSON"),
        ("GET", JSON, "NOT_JSON"),
        ("OPTIONS", {"origin": "https://shop.example", "access-control-request-method": "POST"}, "ORIGIN_NOT_ALLOWED"),
    ],
)
def test_a_web_page_cannot_call_it(memcar: Sidecar, method: str, headers: dict[str, str], reason: str) -> None:
    assert outcome(memcar, "AppendMessages", WRITE, headers, method) == (400 if reason == "NOT_JSON" else 403, reason)
    assert memcar.call("ListMessages", scope=SCOPE) == {}


def test_http_hosts_admits_its_names_and_no_others(tmp_path: Path) -> None:
    statuses = {"memcar:7411": 200, "MEMORY.example": 200, "localhost": 200, "[::1]:7411": 200, "shop.example": 403}
    with Sidecar(tmp_path, "--http-hosts", "memcar,memory.example") as memcar:
        assert {host: outcome(memcar, "GetStatus", "{}", JSON | {"host": host})[0] for host in statuses} == statuses
