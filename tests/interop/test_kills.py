"""SIGKILL at any moment loses nothing and brings nothing back. MEMCAR_TEST_KILLS says how many to deal."""

import http.client
import os
import random
import shutil
import subprocess
import time
from collections import Counter
from collections.abc import Callable
from concurrent.futures import ThreadPoolExecutor
from contextlib import suppress
from functools import partial
from pathlib import Path

from random_requests import MIX
from random_user import RandomUser, run_command
from sidecar import BINARY, Sidecar

KILLS = int(os.environ.get("MEMCAR_TEST_KILLS", 15))
MOMENTS = ["writes", "compaction", "purge", "end of a purge", "start-up"]
COMPACTING = {"prompt": 3, "compact": 2}


def until_killed(action: Callable[[], object]) -> None:
    with suppress(OSError, http.client.HTTPException):
        while True:
            action()


def spin_until(holds: Callable[[], object]) -> None:
    """The moments to catch last a few milliseconds."""
    deadline = time.monotonic() + 30
    while not holds():
        assert time.monotonic() < deadline, "it never happened"
        time.sleep(0.001)


def has_opened_the_store(process: subprocess.Popen[bytes]) -> bool:
    with suppress(FileNotFoundError):
        return any(link.readlink().name == "LOCK" for link in Path(f"/proc/{process.pid}/fd").iterdir())
    return False


def test_no_kill_loses_an_answered_write_or_undoes_a_deletion(tmp_path: Path) -> None:
    rng, data_dir, hits = random.Random(1), tmp_path / "data", Counter[str]()

    def kill_while_serving(moment: str) -> None:
        def answers() -> int:
            return sum(len(user.answered) for user in users)

        def is_purging() -> bool:
            return sum(path.is_dir() for path in data_dir.glob("sled-*")) > 1

        def generation() -> int:
            names = {path.name for path in data_dir.glob("sled-*")}
            return max(int(name[5:]) for name in names if name[5:].isdigit() and f"{name}.partial" not in names)

        enough, current = answers() + rng.randint(3, 20), generation()
        cues = {"purge": is_purging, "end of a purge": lambda: generation() > current}
        actions = [partial(user.act, COMPACTING if moment == "compaction" else MIX) for user in users]
        if moment in cues:
            actions.append(partial(memcar.call, "Purge"))
        with ThreadPoolExecutor(len(actions)) as pool:
            running = [pool.submit(until_killed, action) for action in actions]
            try:
                spin_until(cues.get(moment, lambda: answers() >= enough))
                time.sleep(rng.uniform(0, 0.03))
            finally:
                memcar.kill()
        for future in running:
            future.result()
        hits["left a purge unfinished"] += is_purging()
        hits["purges finished before"] += memcar.logged("purged erased data")

    def kill_while_starting() -> None:
        memcar.kill()
        command = [BINARY, "serve", "--listen", memcar.address, *memcar.flags]
        with subprocess.Popen(command, stderr=subprocess.PIPE) as process:
            try:
                spin_until(lambda: has_opened_the_store(process))
                time.sleep(rng.uniform(0, 0.015))
            finally:
                process.kill()
            hits["came before serving"] += b'"serving"' not in process.communicate()[1]

    with Sidecar(data_dir) as memcar:
        users = [RandomUser(memcar, name) for name in ["ann", "bo", "李雷"]]
        for kill in range(KILLS):
            moment = MOMENTS[kill % len(MOMENTS)]
            kill_while_starting() if moment == "start-up" else kill_while_serving(moment)
            hits[moment] += 1

            # `verify` mends what it opens, so it gets a copy, and the server gets what the kill left.
            copy = shutil.copytree(data_dir, tmp_path / "copy", ignore=shutil.ignore_patterns("*.sock"))
            run_command("verify", "--data-dir", copy)
            shutil.rmtree(copy)
            try:
                memcar.start()
                for user in users:
                    user.settle()
                    user.check_search()
            except Exception as error:
                error.add_note(f"After kill {kill + 1}, in {moment}. The store is in {data_dir}.")
                raise
        print(f"{dict(hits)}, {sum(len(user.answered) for user in users)} answered writes")
