"""Overload is shed, and the server recovers from it."""

import base64
import http.client
import json
import queue
import resource
import select
import threading
from collections.abc import Iterator
from contextlib import ExitStack, closing, contextmanager
from http.server import BaseHTTPRequestHandler, ThreadingHTTPServer
from pathlib import Path

import grpc
import pytest

from largest_requests import most_bytes
from sidecar import SERVICE, RpcError, Sidecar, eventually
from wire import OPTIONS, channel_to, encoded, over_grpc, over_http, said

MIB = 1 << 20
SCOPE = {"user_id": "ann", "session_id": "monday"}


def has_been_read(connection: http.client.HTTPConnection) -> bool:
    """Whether the kernel holds nothing more at either end."""
    ports = {f"{end[1]:04X}" for end in (connection.sock.getsockname(), connection.sock.getpeername())}
    rows = [line.split() for line in Path("/proc/net/tcp").read_text().splitlines()]
    return all(row[4] == "00000000:00000000" for row in rows if {row[1][-4:], row[2][-4:]} == ports)


@contextmanager
def unfinished(memcar: Sidecar, size: int) -> Iterator[http.client.HTTPConnection]:
    """A request that has sent `size` bytes of padding, and lacks its last two."""
    with closing(http.client.HTTPConnection(memcar.address, timeout=60)) as connection:
        headers = {"content-type": "application/json", "content-length": str(size + 2)}
        connection.request("POST", f"{SERVICE}/GetStatus", b" " * size, headers)
        eventually(lambda: has_been_read(connection))
        yield connection


@contextmanager
def admitted(memcar: Sidecar) -> Iterator[http.client.HTTPConnection]:
    """A request that holds a place: the server has asked for its body of two bytes."""
    with closing(http.client.HTTPConnection(memcar.address, timeout=60)) as connection:
        headers = {"content-type": "application/json", "content-length": "2", "expect": "100-continue"}
        connection.request("POST", f"{SERVICE}/GetStatus", None, headers)
        assert connection.sock.recv(1024).startswith(b"HTTP/1.1 100")
        yield connection


@contextmanager
def slow_embedder(asked: threading.Event, may_answer: threading.Event) -> Iterator[str]:
    """The URL of an endpoint that waits before it embeds a text with "slowly" in it."""

    class Handler(BaseHTTPRequestHandler):
        def do_POST(self) -> None:
            texts = json.loads(self.rfile.read(int(self.headers["content-length"])))["input"]
            if "slowly" in str(texts):
                asked.set()
                may_answer.wait(60)
            self.send_response(200)
            self.end_headers()
            data = [{"index": at, "embedding": [1, len(text) % 7, 0, 0]} for at, text in enumerate(texts)]
            self.wfile.write(json.dumps({"data": data}).encode())

    with ThreadingHTTPServer(("127.0.0.1", 0), Handler) as server:
        threading.Thread(target=server.serve_forever, daemon=True).start()
        try:
            yield f"http://127.0.0.1:{server.server_port}/v1"
        finally:
            may_answer.set()
            server.shutdown()


def test_one_user_may_have_256_requests_under_way(tmp_path: Path) -> None:
    asked, may_answer = threading.Event(), threading.Event()
    with ExitStack() as stack:
        url = stack.enter_context(slow_embedder(asked, may_answer))
        flags = ["--embedder", url, "--embedder-model", "small", "--embedder-deadline", "60s"]
        memcar = stack.enter_context(Sidecar(tmp_path, *flags))
        memcar.call("AppendMessages", scope=SCOPE, messages=said("The barge left at dawn."))
        memcar.call("WaitUntilIdle", scope=SCOPE)

        def send(rpc: str, **request: str) -> http.client.HTTPConnection:
            connection = stack.enter_context(closing(http.client.HTTPConnection(memcar.address, timeout=60)))
            body = json.dumps({"scope": SCOPE} | request)
            connection.request("POST", f"{SERVICE}/{rpc}", body, {"content-type": "application/json"})
            return connection

        first = send("Search", query="Did the barge go slowly?")
        assert asked.wait(30)
        others = [send("ListSessions") for _ in range(256)]
        assert select.select([it.sock for it in others], [], [], 30)[0]
        assert memcar.call("ListSessions", scope={"user_id": "bo"}) == {}
        may_answer.set()
        assert sorted(it.getresponse().status for it in [first, *others]) == [200] * 256 + [503]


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
    with Sidecar(tmp_path, "--memory-mib", "256") as memcar, channel_to(memcar.address) as channel:
        quarter = most_bytes(channel) // 4
        large = {"scope": SCOPE, "page_token": "0" * (2 * quarter)}
        with unfinished(memcar, 3 * quarter) as holder:
            outcome = over_grpc(channel, "ListMessages", large, {})
            assert outcome.code == "UNAVAILABLE" and "memory" in outcome.message
            holder.send(b"{}")
            assert holder.getresponse().status == 200
        eventually(lambda: over_grpc(channel, "ListMessages", large, {}).code == "OK")
        with unfinished(memcar, 3 * quarter):
            assert memcar.call("GetStatus")["version"]
        eventually(lambda: over_grpc(channel, "ListMessages", large, {}).code == "OK")


def test_connections_over_the_limit_are_closed_until_a_place_is_free(tmp_path: Path) -> None:
    def is_served(connection: http.client.HTTPConnection) -> bool:
        try:
            connection.request("POST", f"{SERVICE}/GetStatus", "{}", {"content-type": "application/json"})
            return b"version" in connection.getresponse().read()
        except ConnectionError:
            connection.close()
            return False

    # The server inherits this limit on open files, and gives three quarters of it to connections.
    files = resource.getrlimit(resource.RLIMIT_NOFILE)
    with ExitStack() as stack:
        stack.callback(resource.setrlimit, resource.RLIMIT_NOFILE, files)
        resource.setrlimit(resource.RLIMIT_NOFILE, (256, files[1]))
        memcar = stack.enter_context(Sidecar(tmp_path))
        resource.setrlimit(resource.RLIMIT_NOFILE, files)
        connections = [stack.enter_context(closing(http.client.HTTPConnection(memcar.address))) for _ in range(193)]
        assert [is_served(it) for it in connections] == [True] * 192 + [False]
        assert is_served(connections[0]) and memcar.admin("/readyz")[0] == 200
        connections[0].close()
        eventually(lambda: is_served(connections[-1]))


def test_a_health_check_needs_no_token_and_so_must_be_small(memcar: Sidecar) -> None:
    with channel_to(memcar.address) as channel:
        check = channel.unary_unary("/grpc.health.v1.Health/Check")
        with pytest.raises(grpc.RpcError, match="256 KiB"):
            check(bytes(MIB))
        assert check(b"")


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
        for request in [{"text": "a" * most_bytes(channel)}, {"messages": [{}] * 500_000}]:
            assert over_grpc(channel, "CountTokens", request, {}).code == "RESOURCE_EXHAUSTED"
        assert over_http(memcar, "CountTokens", {"messages": [{}] * 500_000}, {}).code == "RESOURCE_EXHAUSTED"
        assert memcar.call("CountTokens", text="a")["token_count"] == 1


def test_a_full_disk_refuses_writes_and_serves_reads(tmp_path: Path) -> None:
    with Sidecar(tmp_path, "--min-free-mib", str(2**32 - 1)) as memcar:
        with pytest.raises(RpcError, match="429.*DISK_FULL"):
            memcar.call("AppendMessages", scope=SCOPE, messages=said("Hello."))
        assert memcar.call("ListMessages", scope=SCOPE) == {}


def test_the_cache_grows_with_the_memory_between_two_bounds(tmp_path: Path) -> None:
    def cache_mib(memory_mib: int, *flags: str) -> int:
        with Sidecar(tmp_path, "--memory-mib", str(memory_mib), *flags) as memcar:
            return next(json.loads(line)["cache_mib"] for line in memcar.log if '"serving"' in line)

    tiny, small, middling, large, huge, vast = map(cache_mib, [16, 32, 1024, 2048, 1 << 20, 1 << 21])
    assert 0 < tiny == small < middling < large < huge == vast
    assert middling < 1024 / 2 and large < 2048 / 2
    assert cache_mib(2048, "--cache-mib", "7") == 7
