"""A disk that fills up or fails loses no answered write. Needs cc, and user namespaces for a small tmpfs."""

import http.client
import os
import random
import shutil
import subprocess
from collections import Counter
from collections.abc import Iterator
from concurrent.futures import ThreadPoolExecutor
from contextlib import contextmanager, suppress
from itertools import count
from pathlib import Path
from unittest import mock

import pytest

from random_user import RandomUser, run_command
from sidecar import RpcError, Sidecar, eventually

MIB = 1 << 20
FAILURES = (RpcError, OSError, http.client.HTTPException)
# One that fails can stall sled. memcar gives up only after 30 seconds, which the test does not wait for.
CALLS_OF_SLED = ["pwrite64", "sync_file_range"]
# With 1, each call fails in turn.
STRIDE = int(os.environ.get("MEMCAR_TEST_FAILURE_STRIDE", 17))
# Stands in for one call of libc, counts across threads, and leaves a link to the file that it fails.
FAILING_CALL = """
#define _GNU_SOURCE
#include <dlfcn.h>
#include <errno.h>
#include <stdio.h>
#include <stdlib.h>

// unistd.h would declare CALL with other types.
long readlink(const char *, char *, size_t);
int symlink(const char *, const char *);
static _Atomic int calls;

long CALL(long a, long b, long c, long d) {
    if (++calls != atoi(getenv("FAIL_NTH"))) {
        return ((long (*)(long, long, long, long))dlsym(RTLD_NEXT, __func__))(a, b, c, d);
    }
    char descriptor[32], file[4096] = "?";
    sprintf(descriptor, "/proc/self/fd/%d", (int)a);
    readlink(descriptor, file, sizeof file - 1);
    symlink(file, getenv("FAIL_MARK"));
    errno = EIO;
    return -1;
}
"""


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


def start_write_and_purge(user: RandomUser, env: dict[str, str]) -> None:
    with suppress(RuntimeError, *FAILURES):
        with mock.patch.dict(user.memcar.env, env):
            user.memcar.start()
        for _ in range(20):
            user.act()
        user.act({"delete_session": 1})
        user.memcar.call("Purge")


def fail_once(folder: Path, library: Path, call: str, nth: int) -> int | None:
    """Plays the same history each time. Returns the exit code, or None if it has fewer calls than `nth`."""
    mark = folder / "failed"
    with ThreadPoolExecutor(1) as pool, Sidecar(folder / "data") as memcar:
        user = RandomUser(memcar, "ann")
        assert not act_until_failure(user, 5)
        memcar.kill()
        env = {"LD_PRELOAD": str(library), "FAIL_NTH": str(nth), "FAIL_MARK": str(mark)}
        running = pool.submit(start_write_and_purge, user, env)
        eventually(lambda: running.done() or mark.is_symlink())
        if not mark.is_symlink():
            running.result()
            assert memcar.process.poll() is None or mark.is_symlink(), memcar.log
            return None
        # sled also syncs its file as it shrinks or closes it, and goes on if that fails. No answer rests on those.
        is_of_sled = call in CALLS_OF_SLED or (call, mark.readlink().name) == ("fsync", "db")
        try:
            assert memcar.process.wait(2 if is_of_sled else 30) == 1, f"call {nth}: {memcar.log}"
        except subprocess.TimeoutExpired:
            assert is_of_sled, f"call {nth} on {mark.readlink()}: {memcar.log}"
            memcar.kill()
        code = memcar.process.returncode
        running.result()
        memcar.start()
        user.settle()
    run_command("verify", "--data-dir", folder / "data")
    shutil.rmtree(folder)
    return code


@pytest.mark.parametrize("call", [*CALLS_OF_SLED, "fdatasync", "fsync"])
def test_a_failed_write_ends_the_process_and_loses_nothing(tmp_path: Path, call: str) -> None:
    library, exits = tmp_path / "failing.so", Counter[int]()
    command = ["cc", "-shared", "-fPIC", f"-DCALL={call}", "-o", library, "-x", "c", "-", "-ldl"]
    subprocess.run(command, input=FAILING_CALL, text=True, check=True)

    for nth in count(1, STRIDE):
        code = fail_once(tmp_path / f"call-{nth}", library, call, nth)
        if code is None:
            break
        exits[code] += 1
    assert exits[1]
    print(f"{call}: exit codes {dict(exits)}")
