"""Writers race on the same sessions while replicas are killed and the database crashes."""

import http.client
import itertools
import random
import subprocess
import threading
import time
from concurrent.futures import ThreadPoolExecutor
from dataclasses import dataclass, field
from pathlib import Path
from typing import Any

from agent_runs import said
from postgres import Postgres, Replicas
from rules import Json
from sidecar import BINARY, RpcError, Sidecar, eventually

SCOPES = [{"user_id": user, "session_id": session} for user, session in [("ada", "a"), ("ada", "b"), ("bo", "a")]]
WRITERS = 6
CRASHES = ["replica", "replica", "database"] * 3
WRITES_BETWEEN_CRASHES = 30
# Makes a message a blob, which is written in a transaction.
PADDING = " " + "x" * 17_000


@dataclass
class Write:
    scope: Json
    mark: str
    is_large: bool
    # Readings of a counter, before the first try and after the answer.
    began: int
    answered: int = 0
    is_deleted: bool = False


@dataclass
class Race:
    pods: list[Sidecar]
    writes: list[Write] = field(default_factory=list)
    failures: list[Exception] = field(default_factory=list)
    clock: "itertools.count[int]" = field(default_factory=itertools.count)
    is_over: threading.Event = field(default_factory=threading.Event)

    def call(self, chance: random.Random, rpc: str, **request: Any) -> Json:
        """Tries replicas until one answers, as a client behind a load balancer would."""
        for _ in range(2000):
            try:
                return chance.choice(self.pods).call(rpc, **request)
            except (OSError, http.client.HTTPException, RpcError) as error:
                if isinstance(error, RpcError) and error.status != 503 and "aborted" not in error.body.lower():
                    raise
                self.failures.append(error)
                time.sleep(0.02)
        raise self.failures[-1]

    def write(self, writer: int) -> None:
        chance = random.Random(writer)
        while not self.is_over.is_set():
            began = next(self.clock)
            write = Write(chance.choice(SCOPES), f"mark{began}z", chance.random() < 0.1, began)
            # It has no id, so only the request's keeps it from being stored twice.
            message = {"role": "ROLE_USER", "content": write.mark + PADDING * write.is_large}
            request = {"scope": write.scope, "messages": [message], "request_id": f"write{began}"}
            rpc = "BuildPrompt" if chance.random() < 0.4 and not write.is_large else "AppendMessages"
            budget = {"max_prompt_tokens": 600} if rpc == "BuildPrompt" else {}
            ids = self.call(chance, rpc, **request, **budget)["message_ids"]
            write.answered = next(self.clock)
            if chance.random() < 0.15:
                self.call(chance, "DeleteMessages", scope=write.scope, message_ids=ids, request_id=f"delete{began}")
                write.is_deleted = True
                if rpc == "AppendMessages":
                    # A retry that was held up on its way.
                    self.call(chance, rpc, **request)
            self.writes.append(write)


def test_no_answered_write_is_lost_doubled_or_brought_back(
    postgres: Postgres, replicas: Replicas, tmp_path: Path
) -> None:
    race, chance = Race(replicas.several(3)), random.Random(1)
    with ThreadPoolExecutor(WRITERS) as pool:
        writers = [pool.submit(race.write, writer) for writer in range(WRITERS)]
        try:
            for victim in [*CRASHES, None]:
                goal = len(race.writes) + WRITES_BETWEEN_CRASHES
                eventually(lambda goal=goal: len(race.writes) >= goal or any(it.done() for it in writers))
                if victim == "database":
                    postgres.restart()
                elif victim == "replica":
                    # The first lives on, with whatever its cache has come to hold.
                    index = chance.choice([1, 2])
                    doomed, race.pods[index] = race.pods[index], replicas.one()
                    doomed.kill()
        finally:
            race.is_over.set()
        for writer in writers:
            writer.result()
    assert race.failures

    pods = [*race.pods, replicas.one()]
    eventually(lambda: not any(pod.call("GetStatus").get("store_problem") for pod in pods))
    for scope in SCOPES:
        first, *others = [[text.split()[0] for text in said(pod, scope)] for pod in pods]
        assert others == [first] * len(others)
        kept = {write.mark: write for write in race.writes if write.scope == scope and not write.is_deleted}
        assert sorted(first) == sorted(kept)
        assert all(kept[earlier].began < kept[later].answered for earlier, later in itertools.combinations(first, 2))

    deleted = [write.mark for write in race.writes if write.is_deleted]
    assert deleted and not any(replicas.tables_holding(mark) for mark in deleted)
    assert replicas.count("memcar_blobs") == sum(write.is_large and not write.is_deleted for write in race.writes)
    # A restore checks every digest and reference.
    subprocess.run([BINARY, "export", tmp_path / "all.jsonl", "--address", pods[0].address], check=True)
    subprocess.run([BINARY, "restore", tmp_path / "all.jsonl", "--address", replicas.embedded().address], check=True)
    print(f"{len(race.writes)} writes, {len(deleted)} deleted, {len(race.failures)} tries failed")
