"""Random histories agree with a simple model after every step. MEMCAR_TEST_HISTORIES says how many to run."""

import os
import random
import re
from pathlib import Path

import pytest

from random_requests import MARK
from random_user import RandomUser, run_command
from sidecar import Sidecar

STEPS = 80
SEEDS = range(int(os.environ.get("MEMCAR_TEST_HISTORIES", 3)))
RESHAPING = {"append": 6, "prompt": 6, "edit": 5, "roll_back": 5, "state": 3, "merge_topics": 8, "fork": 12}
RESHAPING |= {"delete_message": 12, "delete_session": 5}


def marks_in_files(data_dir: Path) -> set[str]:
    files = [path.read_bytes() for path in data_dir.rglob("*") if path.is_file()]
    return {mark.decode() for content in files for mark in re.findall(MARK.encode(), content)}


@pytest.mark.parametrize("seed", SEEDS)
def test_a_random_history_agrees_with_the_model(tmp_path: Path, seed: int) -> None:
    rng = random.Random(seed)
    with Sidecar(tmp_path, *(["--cache-mib", "0"] if seed % 2 else [])) as memcar:
        users = [RandomUser(memcar, f"{name}-{seed}") for name in ["ann", "李雷"]]
        restart_at, purge_at = rng.randrange(STEPS), rng.randrange(STEPS // 2, STEPS)
        for step in range(STEPS):
            user = rng.choice(users)
            [action] = rng.choices([user.act, user.retry_an_old_request, user.move], [85, 14, 1])
            action()
            if step == purge_at:
                memcar.call("Purge")
                assert not marks_in_files(tmp_path) & set().union(*(user.erased_marks() for user in users))
            if step == restart_at:
                memcar.restart()
            user.check()
            user.check_search()
        for user in users:
            user.check()
    run_command("verify", "--data-dir", tmp_path)


@pytest.mark.parametrize("seed", SEEDS)
def test_topics_agree_with_the_model_through_merges_forks_and_deletions(memcar: Sidecar, seed: int) -> None:
    user = RandomUser(memcar, f"topics-{seed}")
    user.requests.topic_share = 0.7
    for _ in range(STEPS // 2):
        for _ in range(5):
            user.act(RESHAPING)
        user.check()
