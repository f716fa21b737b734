"""What a turn costs on PostgreSQL, beside the embedded store: `python bench_postgres.py [USERS]`. Needs Linux.

A turn is one BuildPrompt that stores the last reply and a new message, over a kept HTTP connection.
"""

import http.client
import json
import random
import statistics
import sys
import tempfile
import time
from collections import defaultdict
from collections.abc import Callable
from functools import partial
from pathlib import Path

import psycopg

from agent_runs import REMARKS, REPLIES, sentence
from counting_models import CountingModels
from postgres import Postgres, Replicas, sql
from rules import Json
from sidecar import SERVICE, Sidecar

TURNS_PER_USER = 100
TURNS_PER_SESSION = 20
TABLES = ["memcar_journals", "memcar_records", "memcar_vectors"]


def turns(user: str) -> list[Json]:
    chance = random.Random(user)
    return [
        {
            "scope": {"user_id": user, "session_id": f"session{number // TURNS_PER_SESSION}"},
            "system": "You look after orders and trips.",
            "messages": [
                {"role": "ROLE_ASSISTANT", "content": " ".join(sentence(chance, REPLIES) for _ in range(3))},
                {"role": "ROLE_USER", "content": " ".join(sentence(chance, REMARKS) for _ in range(2))},
            ],
            "max_prompt_tokens": 4000,
            "request_id": f"turn{number}",
        }
        for number in range(TURNS_PER_USER)
    ]


def client(memcar: Sidecar) -> Callable[[str], None]:
    connection = http.client.HTTPConnection(memcar.address)

    def build_prompt(body: str) -> None:
        connection.request("POST", f"{SERVICE}/BuildPrompt", body.encode(), {"content-type": "application/json"})
        answer = connection.getresponse()
        text = answer.read()
        assert answer.status == 200, text

    return build_prompt


def milliseconds(work: Callable[[], object]) -> float:
    began = time.perf_counter()
    work()
    return (time.perf_counter() - began) * 1000


def latency(replicas: Replicas, users: int) -> None:
    """Each round does every kind of work once, in a random order, so that all meet the same noise."""
    embedded, shared = client(replicas.embedded()), client(replicas.one())
    sql(replicas.url, "CREATE TABLE probe AS SELECT generate_series(1, 10000) id, 0 n; CREATE INDEX ON probe (id)")
    times, chance = defaultdict[str, list[float]](list), random.Random(0)
    with psycopg.connect(replicas.url, autocommit=True) as connection:

        def statement(text: bytes, *params: bytes) -> None:
            """Straight through libpq, so that Python adds next to nothing to a round trip."""
            result = connection.pgconn.exec_params(text, params)
            assert not result.error_message, result.error_message

        for user in range(users):
            for number, turn in enumerate(map(json.dumps, turns(f"user{user}"))):
                kinds = {
                    "embedded turn": partial(embedded, turn),
                    "PostgreSQL turn": partial(shared, turn),
                    "SELECT 1": partial(statement, b"SELECT 1"),
                    "indexed read of one row": partial(statement, b"SELECT n FROM probe WHERE id = $1", b"77"),
                    "committed write of one row": partial(statement, b"UPDATE probe SET n = n + 1 WHERE id = $1", b"7"),
                }
                for kind in chance.sample(list(kinds), len(kinds)):
                    took = milliseconds(kinds[kind])
                    # A user's first turn is not warm.
                    if number > 0:
                        times[kind].append(took)
    medians = {kind: statistics.median(times[kind]) for kind in kinds}
    for kind, median in medians.items():
        print(f"{kind:28} median {median:.3f} ms, p99 {statistics.quantiles(times[kind], n=100)[98]:.3f} ms")
    extra = medians.pop("PostgreSQL turn") - medians.pop("embedded turn")
    for kind, median in medians.items():
        print(f"PostgreSQL adds {extra:.3f} ms, or {extra / median:.1f} times: {kind}")


def load(postgres: Postgres, replicas: Replicas, users: int, flags: list[str]) -> None:
    """Users take turns, each at one of three replicas at random."""
    pods, chance = replicas.several(3, *flags), random.Random(0)
    sql(replicas.url, "CREATE EXTENSION pg_stat_statements")

    def totals() -> dict[str, float]:
        own = "SELECT pid FROM pg_stat_activity WHERE application_name = 'memcar'"
        cpu = sum(int(Path(f"/proc/{pid}/schedstat").read_text().split()[0]) for (pid,) in sql(postgres.url, own))
        queries = {
            "statements": "SELECT coalesce(sum(calls), 0) FROM pg_stat_statements WHERE query ~ 'tenant'",
            "WAL bytes": "SELECT pg_current_wal_lsn() - '0/0'",
            **{f"rows of {table}": f"SELECT count(*) FROM {table}" for table in TABLES},
            **{f"bytes of {table}": f"SELECT pg_total_relation_size('{table}')" for table in TABLES},
        }
        return {"ms of CPU": cpu / 1e6} | {name: float(sql(replicas.url, it)[0][0]) for name, it in queries.items()}

    def report(title: str, before: dict[str, float], count: int) -> None:
        changes = [
            f"{(now - before[name]) / count:.2f} {name}" for name, now in totals().items() if now != before[name]
        ]
        print(f"{title}: {', '.join(changes)}")

    for pod in pods:
        pod.call("WaitUntilIdle", scope={"user_id": "nobody"})
    before, everyone = totals(), [turns(f"user{user}") for user in range(users)]
    text = sum(len(message["content"].encode()) for own in everyone for turn in own for message in turn["messages"])
    for number in range(TURNS_PER_USER):
        for own in everyone:
            chance.choice(pods).call("BuildPrompt", **own[number])
    count = users * TURNS_PER_USER
    report(f"a turn of {text / count:.0f} bytes of text", before, count)

    fresh = replicas.one(*flags)
    fresh.call("WaitUntilIdle", scope={"user_id": "nobody"})
    fresh.call("BuildPrompt", **turns("nobody")[0], preview=True)
    before = totals()
    loads = [milliseconds(partial(fresh.call, "ListSessions", scope={"user_id": f"user{it}"})) for it in range(users)]
    report(f"a cold load of {TURNS_PER_USER} turns, median {statistics.median(loads):.1f} ms", before, users)


def main(users: int) -> None:
    with Postgres() as postgres, tempfile.TemporaryDirectory() as directory, CountingModels() as models:
        print(sql(postgres.url, "SELECT version()")[0][0])
        with Replicas(postgres.new_database(), Path(directory)) as replicas:
            latency(replicas, users)
        sql(postgres.url, "ALTER SYSTEM SET shared_preload_libraries = pg_stat_statements")
        postgres.restart()
        with Replicas(postgres.new_database(), Path(directory)) as replicas:
            load(postgres, replicas, users, ["--embedder", models.url])


if __name__ == "__main__":
    main(int(sys.argv[1]) if len(sys.argv) > 1 else 20)
