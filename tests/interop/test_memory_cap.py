"""Told the size of its container, MEMCAR_TEST_MEMORY_MIB, the server stays within it."""

import os
import random
import time
from collections.abc import Iterator
from concurrent.futures import ThreadPoolExecutor
from pathlib import Path

import grpc
import pytest

from largest_requests import KINDS, largest, most_bytes, prompt
from sidecar import SERVICE, Sidecar
from wire import METHODS, channel_to, encoded

CAP_MIB = int(os.environ.get("MEMCAR_TEST_MEMORY_MIB", 512))
# As many as the server works on at once.
USERS = [f"user-{number}" for number in range(16)]
# An RPC, its encoded request, and whose it is.
Call = tuple[str, bytes, str]


@pytest.fixture
def capped(tmp_path: Path) -> Iterator[Sidecar]:
    with Sidecar(tmp_path, "--memory-mib", str(CAP_MIB)) as memcar:
        yield memcar


@pytest.fixture(scope="module")
def requests(tmp_path_factory: pytest.TempPathFactory) -> dict[str, bytes]:
    with Sidecar(tmp_path_factory.mktemp("data"), "--memory-mib", str(CAP_MIB)) as memcar:
        with channel_to(memcar.address) as channel:
            size = most_bytes(channel)
    return {name: largest(kind, size) for name, kind in KINDS.items()}


def scope_of(user: str) -> dict[str, object]:
    return {"scope": {"user_id": user, "session_id": "monday"}}


def is_served(memcar: Sidecar, rpc: str, request: bytes, user: str) -> bool:
    """False if it is shed. Encoded requests can be joined, and their fields add up."""
    scope = encoded(rpc, scope_of(user)) if "scope" in METHODS[rpc].input_type.fields_by_name else b""
    with channel_to(memcar.address) as channel:
        try:
            channel.unary_unary(f"{SERVICE}/{rpc}")(request + scope, timeout=300)
        except grpc.RpcError as error:
            assert error.code() == grpc.StatusCode.UNAVAILABLE and memcar.process.poll() is None, f"{rpc}: {error}"
            return False
    return True


def serve_all_at_once(memcar: Sidecar, calls: list[Call]) -> None:
    deadline = time.monotonic() + 600

    def insist(call: Call) -> None:
        while not is_served(memcar, *call):
            assert time.monotonic() < deadline, f"{call[0]} was never served"
            time.sleep(random.uniform(0, 2))
        memcar.call("WaitUntilIdle", **scope_of(call[2]))

    with ThreadPoolExecutor(len(calls)) as pool:
        list(pool.map(insist, calls))


def assert_within_cap(memcar: Sidecar, load: str) -> None:
    peak = memcar.memory_mib("VmHWM")
    print(f"{load}: a peak of {peak:.0f} MiB in {CAP_MIB}")
    assert peak < CAP_MIB, load


def test_the_largest_requests_of_all_kinds_at_once(capped: Sidecar, requests: dict[str, bytes]) -> None:
    serve_all_at_once(capped, [(KINDS[name].rpc, request, name) for name, request in requests.items()])
    assert_within_cap(capped, "all kinds")


@pytest.mark.parametrize("name", ["many messages", "messages to count"])
def test_requests_of_many_small_items_at_once(capped: Sidecar, requests: dict[str, bytes], name: str) -> None:
    """They are far larger decoded than on the wire, so many fit there together."""
    with ThreadPoolExecutor(len(USERS)) as pool:
        list(pool.map(lambda user: is_served(capped, KINDS[name].rpc, requests[name], user), USERS))
    serve_all_at_once(capped, [(KINDS[name].rpc, requests[name], "one more")])
    assert_within_cap(capped, name)


def test_users_who_each_sent_the_largest_document_come_back_at_once(
    capped: Sidecar, requests: dict[str, bytes]
) -> None:
    for user in USERS[:8]:
        assert is_served(capped, "PutDocuments", requests["long document"], user)
    capped.restart()
    question = encoded("BuildPrompt", prompt(collections=["notes"]))
    serve_all_at_once(capped, [("BuildPrompt", question, user) for user in USERS[:8]])
    assert_within_cap(capped, "cold users")
