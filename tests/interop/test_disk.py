"""A disk that fills up or fails loses no answered write. Needs strace, and user namespaces for a small tmpfs."""

import http.client
import os
import random
import shlex
import subprocess
from collections import Counter
from collections.abc import Iterator
from concurrent.futures import ThreadPoolExecutor
from contextlib import contextmanager, suppress
from itertools import count
from pathlib import Path
from unittest import mock

import pytest

import sidecar
from random_user import RandomUser, run_command
from sidecar import RpcError, Sidecar, eventually

MIB = 1 << 20
FAILURES = (RpcError, OSError, http.client.HTTPException)
# One that fails can stall sled. memcar gives up only after 30 seconds, which the test does not wait for.
CALLS_OF_SLED = ["pwrite64", "sync_file_range"]
# With 1, each call fails in turn.
STRIDE = int(os.environ.get("MEMCAR_TEST_FAILURE_STRIDE", 11))


@contextmanager
def small_disk(mount_point: Path, mib: int) -> Iterator[Path]:
    """A tmpfs in a namespace of its own, reached through the process that holds it."""
    script = f'mount -t tmpfs -o size={mib}m tmpfs "$0" && cd "$0" && echo && cat'
    command = ["unshare", "--user", "--map-root-user", "--mount", "sh", "-c", script, mount_point]
    with subprocess.Popen(command, stdin=subprocess.PIPE, stdout=subprocess.PIPE) as holder:
        assert holder.stdout and holder.stdout.readline(), "the tmpfs could not be mounted"
        yield Path(f"/proc/{holder.pid}/cwd")


def fill(ballast: Path, leaving: int) -> None:
    free = os.statvfs(ballast.parent)
    with ballast.open("ab") as file:
        file.write(bytes(free.f_bavail * free.f_frsize - leaving))


def act_until_failure(user: RandomUser, steps: int) -> Exception | None:
    try:
        for _ in range(steps):
            user.act()
    except FAILURES as error:
        return error
    return None


@pytest.mark.parametrize(("floor_mib", "left_kib"), [(8, 0), (8, 8300), (0, 0), (0, 200)])
def test_a_full_disk_refuses_writes_until_it_is_freed(tmp_path: Path, floor_mib: int, left_kib: int) -> None:
    with small_disk(tmp_path, 48) as disk:
        with Sidecar(disk / "data", "--min-free-mib", str(floor_mib)) as memcar:
            user = RandomUser(memcar, f"ann-{floor_mib}-{left_kib}")
            assert not act_until_failure(user, 30)
            fill(disk / "ballast", leaving=left_kib << 10)

            assert "DISK_FULL" in str(act_until_failure(user, 2000)), memcar.log
            user.check()

            (disk / "ballast").unlink()
            user.settle()
            assert not act_until_failure(user, 10)
            memcar.restart()
            user.check()
        run_command("verify", "--data-dir", disk / "data")


def test_a_store_on_a_full_disk_opens_once_there_is_room(tmp_path: Path) -> None:
    with small_disk(tmp_path, 48) as disk, Sidecar(disk / "data", "--min-free-mib", "8") as memcar:
        user = RandomUser(memcar, "ann")
        assert not act_until_failure(user, 40)
        memcar.kill()
        fill(disk / "ballast", leaving=0)

        with pytest.raises(RuntimeError, match="No space left"):
            memcar.start()

        memcar.kill()
        (disk / "ballast").unlink()
        memcar.start()
        user.check()


def test_a_purge_that_lacks_room_is_refused_and_harms_nothing(tmp_path: Path) -> None:
    with small_disk(tmp_path, 96) as disk, Sidecar(disk / "data", "--min-free-mib", "16") as memcar:
        scope, rng = {"user_id": "bo", "session_id": "monday"}, random.Random(1)
        for _ in range(8):
            message = {"role": "ROLE_SYSTEM", "content": rng.randbytes(MIB // 2).hex()}
            memcar.call("AppendMessages", scope=scope, messages=[message])
        user = RandomUser(memcar, "ann")
        assert not act_until_failure(user, 10)
        fill(disk / "ballast", leaving=10 * MIB)
        user.act({"forget": 1})

        with pytest.raises(RpcError, match="DISK_FULL"):
            memcar.call("Purge")

        (disk / "ballast").unlink()
        memcar.call("Purge")
        user.check()
        assert memcar.call("ListSessions", scope=scope)["sessions"][0]["message_count"] == 8


def start_failing(memcar: Sidecar, folder: Path, call: str, nth: int) -> None:
    """strace counts for each thread, so this fails the first call that is any thread's nth."""
    tracer = f"strace -D -f -qq --seccomp-bpf -o {shlex.quote(str(folder / 'trace'))} -e trace={call}"
    launcher = folder / "launcher"
    launcher.write_text(
        f'#!/bin/sh\nexec {tracer} -e inject={call}:error=EIO:when={nth} {shlex.quote(sidecar.BINARY)} "$@"\n'
    )
    launcher.chmod(0o700)
    with mock.patch.object(sidecar, "BINARY", str(launcher)):
        memcar.start()


def start_write_and_purge(user: RandomUser, folder: Path, call: str, nth: int) -> None:
    with suppress(RuntimeError, *FAILURES):
        start_failing(user.memcar, folder, call, nth)
        for _ in range(20):
            user.act()
        user.act({"delete_session": 1})
        user.memcar.call("Purge")


@pytest.mark.parametrize("call", [*CALLS_OF_SLED, "fdatasync", "fsync"])
def test_a_failed_write_ends_the_process_and_loses_nothing(tmp_path: Path, call: str) -> None:
    data_dir, trace, exits = tmp_path / "data", tmp_path / "trace", Counter[int]()

    def has_failed() -> bool:
        return "INJECTED" in trace.read_text()

    with ThreadPoolExecutor(1) as pool, Sidecar(data_dir) as memcar:
        user = RandomUser(memcar, "ann")
        for nth in count(1, STRIDE):
            assert not act_until_failure(user, 5)
            memcar.kill()
            trace.write_text("")
            running = pool.submit(start_write_and_purge, user, tmp_path, call, nth)
            eventually(lambda running=running: running.done() or has_failed())
            if not has_failed():
                running.result()
                break
            try:
                assert memcar.process.wait(2 if call in CALLS_OF_SLED else 30) == 1, f"call {nth}: {memcar.log}"
            except subprocess.TimeoutExpired:
                assert call in CALLS_OF_SLED
                memcar.kill()
            exits[memcar.process.returncode] += 1
            running.result()
            memcar.start()
            user.settle()
        user.check()
        assert exits[1]
        print(f"{call}: exit codes {dict(exits)}")
    run_command("verify", "--data-dir", data_dir)
