"""Memory and disk level off while the live data keeps its size. MEMCAR_TEST_SOAK_MINUTES makes it long and paced."""

import os
import random
import time
from itertools import count
from pathlib import Path
from statistics import mean
from typing import NamedTuple

from largest_requests import NOTES, tool_round
from memory_model import Json
from random_user import run_command
from sidecar import Sidecar
from wire import said

MINUTES = float(os.environ.get("MEMCAR_TEST_SOAK_MINUTES", 0))
TURNS_A_SECOND = 25
SAMPLES = 30 if MINUTES else 9
TURNS_A_SAMPLE = round(MINUTES * 60 * TURNS_A_SECOND / SAMPLES) or 96
SESSION_TURNS = 8
LIFE_TURNS = 3 * SESSION_TURNS
# The data has its full size after one life, which must fit in the first third.
USERS = min(300, SAMPLES * TURNS_A_SAMPLE // (3 * LIFE_TURNS))
CACHE_MIB = 1 + USERS // 20
BUDGET = 700
# How much more the last third may take than the middle one. The allocator settles slowly, so a short run shows only
# a gross leak of memory.
MEMORY_GROWTH = 1.05 if MINUTES else 1.25
DISK_GROWTH = 1.1
# sled's file grows by half of this at a time.
DISK_SLACK_MIB = 1
# The hashes of a turn's erased messages and requests are kept for good.
TOMBSTONE_MIB_A_TURN = 600 / 2**20
WORDS = "river mill barge wheel lock ferry harbour dawn grain rope 河水 磨坊 码头 渡船 粮食 傍晚".split()


class Sample(NamedTuple):
    """In MiB."""

    resident: float
    cached: float
    disk: float
    disk_after_purge: float


class Seat:
    """Has two sessions at most. Unless its user `stays`, they are forgotten after each life, and a new one comes."""

    def __init__(self, memcar: Sidecar, number: int) -> None:
        self.memcar, self.number, self.stays = memcar, number, number % 4 == 0
        self.rng = random.Random(number)
        # Users are of all ages, so that the data as a whole keeps its size.
        self.turn = number * LIFE_TURNS // USERS
        self.requests = count()
        self.compactions = 0

    def call(self, rpc: str, sessions_ago: int = 0, **request: object) -> Json:
        user = f"user-{self.number}-{0 if self.stays else self.turn // LIFE_TURNS}"
        scope = {"user_id": user, "session_id": f"session-{self.turn // SESSION_TURNS - sessions_ago}"}
        return self.memcar.call(rpc, scope=scope, request_id=str(next(self.requests)), **request)

    def text(self, words: int) -> str:
        """Each has a word that is new, as an order number would be."""
        return f"Order {self.rng.getrandbits(40):x} went by {' '.join(self.rng.choices(WORDS, k=words))}."

    def take_turn(self) -> None:
        step, reply_id = self.turn % SESSION_TURNS, f"reply-{self.turn}"
        messages = said(f"Never send me {self.rng.choice(WORDS)} offers." if step == 0 else self.text(30))
        if step == 2:
            messages = tool_round("\n".join(self.text(6) for _ in range(600)))
        prompt = self.call("BuildPrompt", messages=messages, max_prompt_tokens=BUDGET, collections=["notes"])
        assert prompt["token_count"] <= BUDGET
        self.compactions += prompt.get("epoch_cause") == "EPOCH_CAUSE_COMPACTION"
        self.call("AppendMessages", messages=[{"id": reply_id, "role": "ROLE_ASSISTANT", "content": self.text(60)}])
        if step == 3:
            self.call("PutDocuments", **NOTES, documents=[{"id": "guide", "content": self.text(300)}])
        elif step == 4:
            self.call("Condense", content="\n".join(self.text(6) for _ in range(300)), max_tokens=200)
        elif step == 5:
            self.call("DeleteMessages", message_ids=[reply_id])
        elif (self.turn + 1) % LIFE_TURNS == 0 and not self.stays:
            self.call("ForgetUser")
        elif step == SESSION_TURNS - 1:
            self.call("DeleteSession", sessions_ago=1)
        self.turn += 1


def take_sample(memcar: Sidecar, data_dir: Path) -> Sample:
    def disk() -> float:
        return sum(path.stat().st_size for path in data_dir.rglob("*")) / 2**20

    [gauge] = [line for line in memcar.admin("/metrics")[1].splitlines() if line.startswith("memcar_cache_size")]
    resident, unpurged = memcar.memory_mib("VmRSS"), disk()
    memcar.call("Purge")
    return Sample(resident, float(gauge.split()[-1]) / 2**20, unpurged, disk())


def test_memory_and_disk_level_off(tmp_path: Path) -> None:
    samples, rng = [], random.Random(1)
    # A purge of its own would change the directory while it is measured.
    with Sidecar(tmp_path, "--cache-mib", str(CACHE_MIB), "--purge-delay", "1000h") as memcar:
        seats = [Seat(memcar, number) for number in range(USERS)]
        queue = (seat for _ in count() for seat in rng.sample(seats, USERS))
        print(f"\n{USERS} users, a cache of {CACHE_MIB} MiB\nseconds   turns", *Sample._fields, sep="  ")
        began = time.monotonic()
        for turn in range(1, SAMPLES * TURNS_A_SAMPLE + 1):
            next(queue).take_turn()
            if MINUTES:
                time.sleep(max(0, began + turn / TURNS_A_SECOND - time.monotonic()))
            if turn % TURNS_A_SAMPLE == 0:
                samples.append(take_sample(memcar, tmp_path))
                print(f"{time.monotonic() - began:7.0f}{turn:8}", *(f"{it:8.1f}" for it in samples[-1]), flush=True)
    run_command("verify", "--data-dir", tmp_path)

    third = SAMPLES // 3
    middle, last = (Sample(*map(mean, zip(*it, strict=True))) for it in (samples[third:-third], samples[-third:]))
    slack = DISK_SLACK_MIB + third * TURNS_A_SAMPLE * TOMBSTONE_MIB_A_TURN
    assert all(seat.compactions for seat in seats)
    # One user may stay beside a small cache, and none here takes a MiB.
    assert CACHE_MIB / 2 < max(sample.cached for sample in samples) <= CACHE_MIB + 1
    assert last.resident <= middle.resident * MEMORY_GROWTH
    assert last.disk <= middle.disk * DISK_GROWTH + slack
    assert last.disk_after_purge <= middle.disk_after_purge * DISK_GROWTH + slack
