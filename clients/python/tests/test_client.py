"""The clients, against the real server, and against a stand-in where the test must see the wire."""

import asyncio
import threading
from collections.abc import Iterator
from concurrent.futures import ThreadPoolExecutor
from datetime import UTC, datetime
from pathlib import Path
from typing import Any

import grpc
import pytest
from memcar.v1 import service_pb2_grpc, session_pb2
from opentelemetry.sdk.trace import TracerProvider
from sidecar import Sidecar

import memcar
from memcar import AsyncClient, Client, MemcarError


def test_the_package_is_the_installed_one() -> None:
    package = Path(memcar.__file__).parent
    assert "site-packages" in package.parts and (package / "py.typed").exists()


def test_dictionaries_go_in_and_come_out(client: Client, user: str) -> None:
    scope, time = {"user_id": user, "session_id": "s"}, datetime(2026, 3, 1, 12, tzinfo=UTC)
    message = {"role": "ROLE_USER", "content": "你好", "time": time, "metadata": {"app": "web"}}
    assert client.append_messages(scope=scope, messages=[message])["stored_count"] == 1
    [listed] = client.list_messages(scope=scope)["messages"]
    assert listed | message | {"tool_calls": [], "importance": None, "interrupted": False} == listed
    assert client.append_messages(scope=scope, messages=[listed])["stored_count"] == 0


def test_errors_carry_the_stable_reason(client: Client, user: str) -> None:
    with pytest.raises(MemcarError, match=r"INVALID_FIELD: .*json\[0\]") as refused:
        client.session(user, "s", max_prompt_tokens=1000).prompt([{"role": "robot", "content": "Hi."}])
    assert (refused.value.reason, refused.value.code) == ("INVALID_FIELD", grpc.StatusCode.INVALID_ARGUMENT)
    with pytest.raises(MemcarError, match="MESSAGE_NOT_FOUND"):
        asyncio.run(client.aio.get_message(scope={"user_id": user, "session_id": "s"}, message_id="none"))
    with pytest.raises(AttributeError, match="no RPC named build_promt"):
        client.build_promt()


def test_a_large_message_goes_both_ways(client: Client, user: str) -> None:
    scope, part = {"user_id": user, "session_id": "s"}, {"kind": "PART_KIND_FILE", "data": b"x" * (6 << 20)}
    client.append_messages(scope=scope, messages=[{"id": "big", "role": "ROLE_USER", "parts": [part]}])
    assert client.get_message(scope=scope, message_id="big")["message"]["parts"][0]["data"] == part["data"]


def test_a_call_waits_for_the_sidecar_until_its_deadline(client: Client, shared_sidecar: Sidecar) -> None:
    shared_sidecar.kill()
    try:
        with pytest.raises(MemcarError, match=f"DEADLINE_EXCEEDED: memcar at {shared_sidecar.address}"):
            client.count_tokens(text="hello", timeout=0.05)
    finally:
        starting = threading.Timer(0.1, shared_sidecar.start)
        starting.start()
    assert client.count_tokens(text="hello")["token_count"] == 1
    starting.join()


def test_streams_work_in_both_clients(client: Client, user: str) -> None:
    client.session(user, "s").store({"role": "user", "content": "Hello."})
    pieces = list(client.export_memory(scope={"user_id": user}))
    assert client.import_memory(pieces, scope={"user_id": f"{user}/1"})["imported_count"] == 1

    async def copy() -> Any:
        async with AsyncClient() as aio:
            pieces = [piece async for piece in aio.export_memory(scope={"user_id": user})]
            return await aio.import_memory(pieces, scope={"user_id": f"{user}/2"})

    assert asyncio.run(copy())["imported_count"] == 1


def test_an_async_session_outlives_its_loop(client: Client, user: str) -> None:
    chat = client.aio.session(user, "s", "gemini", max_prompt_tokens=2000)
    turns = [{"role": role, "parts": [{"text": role}]} for role in ("user", "model", "user")]
    asyncio.run(chat.store(turns[:2]))
    assert asyncio.run(chat.prompt(turns[2])) == {"contents": turns}
    assert {tool["name"] for tool in asyncio.run(chat.tools())} == {"memory_expand", "memory_search"}
    assert "model" in asyncio.run(chat.call_tool("memory_search", {"query": "model"}))


class Flaky(service_pb2_grpc.MemoryServiceServicer):
    """Fails the first call, and notes what each one carried."""

    def __init__(self, address: str) -> None:
        self.address = address
        self.calls: list[tuple[str, dict[str, Any]]] = []

    def AppendMessages(self, request: Any, context: grpc.ServicerContext) -> Any:
        self.calls.append((request.request_id, dict(context.invocation_metadata())))
        if len(self.calls) == 1:
            context.abort(grpc.StatusCode.UNAVAILABLE, "going down")
        return session_pb2.AppendMessagesResponse(stored_count=1)


@pytest.fixture
def flaky(tmp_path_factory: pytest.TempPathFactory) -> Iterator[Flaky]:
    service, server = Flaky(f"unix:{tmp_path_factory.mktemp('s')}/api"), grpc.server(ThreadPoolExecutor(1))
    service_pb2_grpc.add_MemoryServiceServicer_to_server(service, server)
    server.add_insecure_port(service.address)
    server.start()
    yield service
    server.stop(None).wait()


def test_a_retry_repeats_its_request_id(flaky: Flaky) -> None:
    with Client(flaky.address) as client:
        for _ in range(2):
            client.append_messages(messages=[{"content": "x" * (1 << 20)}])
    first, retry, second = (request_id for request_id, _ in flaky.calls)
    assert first and first == retry != second


def test_the_token_and_trace_context_are_sent(flaky: Flaky, monkeypatch: pytest.MonkeyPatch) -> None:
    monkeypatch.setenv("MEMCAR_TOKEN", "sesame")
    with TracerProvider().get_tracer("test").start_as_current_span("turn") as span:
        asyncio.run(Client(flaky.address).aio.append_messages())
    _, headers = flaky.calls[-1]
    assert headers["authorization"] == "Bearer sesame"
    assert f"{span.get_span_context().trace_id:032x}" in headers["traceparent"]


def test_channel_credentials_are_used(flaky: Flaky) -> None:
    with Client(flaky.address, credentials=grpc.ssl_channel_credentials()) as client, pytest.raises(MemcarError):
        client.append_messages(timeout=0.3)
    assert flaky.calls == [], "nothing goes to a server without TLS"
