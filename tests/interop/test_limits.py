"""Overload is shed, and the server recovers from it."""

import base64
import http.client
import json
import queue
from collections.abc import Iterator
from contextlib import ExitStack, closing, contextmanager
from pathlib import Path

import grpc
import pytest

from sidecar import SERVICE, RpcError, Sidecar, eventually
from wire import OPTIONS, channel_to, encoded, over_grpc, over_http, said

MIB = 1 << 20
SCOPE = {"user_id": "ann", "session_id": "monday"}


@contextmanager
def unfinished(memcar: Sidecar, size: int) -> Iterator[http.client.HTTPConnection]:
    """A request that has sent `size` bytes of padding, and lacks its last two."""
    with closing(http.client.HTTPConnection(memcar.address, timeout=60)) as connection:
        headers = {"content-type": "application/json", "content-length": str(size + 2)}
        connection.request("POST", f"{SERVICE}/GetStatus", b" " * size, headers)
        yield connection


@contextmanager
def admitted(memcar: Sidecar) -> Iterator[http.client.HTTPConnection]:
    """A request that holds a place: the server has asked for its body of two bytes."""
    with closing(http.client.HTTPConnection(memcar.address, timeout=60)) as connection:
        headers = {"content-type": "application/json", "content-length": "2", "expect": "100-continue"}
        connection.request("POST", f"{SERVICE}/GetStatus", None, headers)
        assert connection.sock.recv(1024).startswith(b"HTTP/1.1 100")
        yield connection


def test_requests_over_the_limit_are_shed_until_a_place_is_free(tmp_path: Path) -> None:
    with Sidecar(tmp_path, "--max-requests", "2") as memcar, channel_to(memcar.address) as channel:

        def codes() -> set[str]:
            return {over_grpc(channel, "GetStatus", {}, {}).code, over_http(memcar, "GetStatus", {}, {}).code}

        def is_full() -> bool:
            return codes() == {"UNAVAILABLE"}

        with ExitStack() as stack:
            first, _ = [stack.enter_context(admitted(memcar)) for _ in range(2)]
            assert is_full()
            with pytest.raises(RpcError, match="503.*OVERLOADED"):
                memcar.call("GetStatus")
            assert memcar.admin("/livez")[0] == memcar.admin("/readyz")[0] == 200
            assert 'rpc_status_code="UNAVAILABLE"' in memcar.admin("/metrics")[1]
            first.send(b"{}")
            assert first.getresponse().status == 200
            eventually(lambda: codes() == {"OK"})

        # Callers that hang up give their places back too.
        with ExitStack() as stack:
            eventually(lambda: codes() == {"OK"})
            pieces: queue.Queue[bytes | None] = queue.Queue()
            stack.callback(pieces.put, None)
            for _ in range(3):
                stack.callback(channel.stream_unary(f"{SERVICE}/ImportMemory").future(iter(pieces.get, None)).cancel)
                stack.callback(pieces.put, None)
            eventually(is_full)
        eventually(lambda: codes() == {"OK"})


def test_requests_that_fill_their_memory_are_shed_until_it_is_free(tmp_path: Path) -> None:
    # With this much, 65 MiB are set aside for requests.
    with Sidecar(tmp_path, "--memory-mib", "1554") as memcar, channel_to(memcar.address) as channel:
        large = {"scope": SCOPE, "page_token": "0" * (20 * MIB)}
        with unfinished(memcar, 60 * MIB) as holder:
            outcome = over_grpc(channel, "ListMessages", large, {})
            assert outcome.code == "UNAVAILABLE" and "memory" in outcome.message
            holder.send(b"{}")
            assert holder.getresponse().status == 200
        eventually(lambda: over_grpc(channel, "ListMessages", large, {}).code == "OK")
        with unfinished(memcar, 60 * MIB):
            assert memcar.call("GetStatus")["version"]
        eventually(lambda: over_grpc(channel, "ListMessages", large, {}).code == "OK")


def test_an_export_keeps_its_place_until_it_is_read(tmp_path: Path) -> None:
    image = {"kind": "PART_KIND_IMAGE", "media_type": "image/png", "data": base64.b64encode(bytes(12 * MIB)).decode()}
    with Sidecar(tmp_path, "--max-requests", "1") as memcar:
        memcar.call("AppendMessages", scope=SCOPE, messages=[{"role": "ROLE_USER", "parts": [image]}])
        # Without the probe, the client takes in little more than is read.
        with grpc.insecure_channel(memcar.address, [*OPTIONS, ("grpc.http2.bdp_probe", 0)]) as channel:
            pieces = channel.unary_stream(f"{SERVICE}/ExportMemory")(encoded("ExportMemory", {"all": True}))
            pieces.initial_metadata()
            assert over_http(memcar, "GetStatus", {}, {}).code == "UNAVAILABLE"
            pieces.cancel()
        eventually(lambda: over_http(memcar, "GetStatus", {}, {}).code == "OK")


def test_a_request_over_the_size_limit_is_refused(memcar: Sidecar) -> None:
    request = {"text": "a" * (33 * MIB)}
    with channel_to(memcar.address) as channel:
        for outcome in [over_grpc(channel, "CountTokens", request, {}), over_http(memcar, "CountTokens", request, {})]:
            assert outcome.code == "RESOURCE_EXHAUSTED" and "32 MiB" in outcome.message
        assert over_grpc(channel, "CountTokens", {"text": "a"}, {}).code == "OK"


def test_a_request_that_could_never_fit_is_not_told_to_try_again(tmp_path: Path) -> None:
    with Sidecar(tmp_path, "--memory-mib", "256") as memcar, channel_to(memcar.address) as channel:
        for request in [{"text": "a" * (8 * MIB)}, {"messages": [{}] * 500_000}]:
            assert over_grpc(channel, "CountTokens", request, {}).code == "RESOURCE_EXHAUSTED"
        assert over_http(memcar, "CountTokens", {"messages": [{}] * 500_000}, {}).code == "RESOURCE_EXHAUSTED"
        assert memcar.call("CountTokens", text="a")["token_count"] == 1


def test_a_full_disk_refuses_writes_and_serves_reads(tmp_path: Path) -> None:
    with Sidecar(tmp_path, "--min-free-mib", str(2**32 - 1)) as memcar:
        with pytest.raises(RpcError, match="429.*DISK_FULL"):
            memcar.call("AppendMessages", scope=SCOPE, messages=said("Hello."))
        assert memcar.call("ListMessages", scope=SCOPE) == {}


def test_the_cache_takes_a_third_of_the_spare_memory(tmp_path: Path) -> None:
    with Sidecar(tmp_path, "--memory-mib", "1920") as memcar:
        assert [json.loads(line)["cache_mib"] for line in memcar.log if '"serving"' in line] == [512]
