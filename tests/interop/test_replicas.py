"""Several memcar processes on one database are one memory."""

import random
import re
import subprocess
from collections.abc import Iterator
from pathlib import Path

import pytest

from agent_runs import generate, orders, prompt_requests, said, same_prompt, say
from counting_models import CountingModels
from postgres import Replicas
from sidecar import BINARY, RpcError, Sidecar, eventually

USER = {"user_id": "ada"}
SCOPE = USER | {"session_id": "first"}


@pytest.fixture
def models() -> Iterator[CountingModels]:
    with CountingModels() as models:
        yield models


def found(memcar: Sidecar, query: str, *collections: str) -> list[str]:
    hits = memcar.call("Search", scope=USER, query=query, collections=collections).get("hits", [])
    return [hit["text"].strip() for hit in hits]


def test_three_replicas_at_random_give_the_prompts_of_one_process(replicas: Replicas) -> None:
    alone, pods, chance = replicas.embedded(), replicas.several(3), random.Random(1)
    prompts = []
    for number in range(4):
        scope = USER | {"session_id": f"run{number}"}
        for request in prompt_requests(generate(chance, 18), whole_history=number % 2 == 1):
            prompts.append(same_prompt(alone, chance.choice(pods), scope, max_prompt_tokens=1500, **request))
        if number == 2:
            for memcar in (alone, chance.choice(pods)):
                memcar.call("DeleteSession", scope=USER | {"session_id": "run0"})
    assert any(prompt.get("epoch_cause") == "EPOCH_CAUSE_COMPACTION" for prompt in prompts)
    explained = [pods[0].call("ExplainPrompt", scope=scope, epoch=it["epoch"]) for it in prompts[-20:]]
    kinds = {origin["kind"] for prompt in explained for origin in prompt["origins"]}
    assert kinds >= {"ORIGIN_KIND_CONDENSED", "ORIGIN_KIND_MEMORY", "ORIGIN_KIND_NOTE"}
    assert replicas.count("memcar_blobs") > 0


def test_a_retry_at_another_replica_gets_the_first_answer(replicas: Replicas) -> None:
    first, second = replicas.several(2)
    request = {"scope": SCOPE, "messages": [{"role": "ROLE_USER", "content": "Yes."}], "max_prompt_tokens": 1000}
    answer = first.call("BuildPrompt", request_id="once", **request)
    say(first, SCOPE, "Go on.")
    assert second.call("BuildPrompt", request_id="once", **request) == answer
    assert said(second, SCOPE) == ["Yes.", "Go on."]
    with pytest.raises(RpcError, match="already used"):
        say(second, SCOPE, "No.", request_id="once")


def test_a_handle_opens_at_another_replica_until_it_is_deleted(replicas: Replicas) -> None:
    first, second = replicas.several(2)
    output = orders(random.Random(1), 400)
    handle = first.call("Condense", scope=SCOPE, content=output, max_tokens=200)["handle"]
    expand = {"scope": SCOPE, "handle": handle, "lines": {"first": 1003, "last": 1003}}
    assert output.splitlines()[1002].strip() in second.call("Expand", **expand)["content"]
    first.call("DeleteMessages", scope=SCOPE, handles=[handle])
    with pytest.raises(RpcError, match="handle names no original"):
        second.call("Expand", **expand)
    assert replicas.count("memcar_blobs") == 0


@pytest.mark.parametrize("shared", [False, True])
def test_documents_are_put_replaced_and_deleted_for_all(replicas: Replicas, shared: bool) -> None:
    first, second = replicas.several(2)
    where = {"scope": USER, "collection": {"name": "manual", "shared": shared}}
    for writer, reader, text in [(first, second, "Refunds take a week."), (second, first, "Refunds take a month.")]:
        writer.call("PutDocuments", documents=[{"id": "refunds", "content": text}], **where)
        assert found(reader, "refunds", "manual") == found(writer, "refunds", "manual") == [text]
    first.call("DeleteDocuments", document_ids=["refunds"], **where)
    assert found(second, "refunds", "manual") == replicas.tables_holding("Refunds") == []


def test_replicas_that_mount_one_folder_store_it_once(replicas: Replicas, tmp_path: Path) -> None:
    (folder := tmp_path / "manuals").mkdir()
    for number in range(20):
        (folder / f"{number}.md").write_text(f"Valve {number} closes clockwise.")
    pods = replicas.several(3, "--documents", str(folder))
    eventually(lambda: all("Valve 19 closes clockwise." in found(pod, "valve 19") for pod in pods))
    eventually(lambda: replicas.count("memcar_records") == 20)


def test_a_session_expires_for_all(replicas: Replicas, tmp_path: Path) -> None:
    (policy := tmp_path / "policy.toml").write_text('[policies.default]\nsessions.delete_after = "1s"\n')
    keeper = replicas.one()
    say(keeper, SCOPE, "The gate code is periwinkle.")
    assert replicas.tables_holding("periwinkle") == ["memcar_records"]
    replicas.several(2, "--policy", str(policy))
    eventually(lambda: not replicas.tables_holding("periwinkle"))
    assert said(keeper, SCOPE) == []


def test_an_erasure_leaves_the_cache_of_a_replica_that_is_never_asked_again(replicas: Replicas) -> None:
    idle, busy = replicas.one("--purge-delay", "3s"), replicas.one()

    def cached_bytes() -> float:
        return float(re.findall(r"^memcar_cache_size\S* (\S+)$", idle.admin("/metrics")[1], re.MULTILINE)[0])

    secret = "The gate code is periwinkle. " * 500
    say(idle, SCOPE, secret)
    assert cached_bytes() > len(secret)
    busy.call("ForgetUser", scope=USER)
    assert replicas.tables_holding("periwinkle") == []
    eventually(lambda: cached_bytes() < len(secret) / 2)


def test_a_new_replica_embeds_nothing_again(replicas: Replicas, models: CountingModels) -> None:
    text = "My sister keeps bees on the roof."
    first = replicas.one("--embedder", models.url)
    say(first, SCOPE, text)
    first.call("WaitUntilIdle", scope=USER)
    second = replicas.one("--embedder", models.url)
    second.call("WaitUntilIdle", scope=USER)
    assert found(second, "bees") == [text]
    assert models.embedded.count(text) == replicas.count("memcar_vectors") == 1
    second.call("ForgetUser", scope=USER)
    assert replicas.count("memcar_vectors") == 0


def test_a_replica_leaves_many_passages_to_the_one_that_is_embedding_them(
    replicas: Replicas, models: CountingModels
) -> None:
    texts = [f"My sister keeps {number} bees on the roof." for number in range(100)]
    pods = replicas.several(2, "--embedder", models.url)
    for pod in pods:
        pod.call("WaitUntilIdle", scope=USER)
    models.answering.clear()
    pods[0].call("AppendMessages", scope=SCOPE, messages=[{"role": "ROLE_USER", "content": text} for text in texts])
    eventually(lambda: set(texts) & set(models.embedded))
    assert said(pods[1], SCOPE) == texts
    models.answering.set()
    for pod in pods:
        pod.call("WaitUntilIdle", scope=USER)
    # The last batch is not worth waiting for.
    assert len(texts) <= sum(models.embedded.count(text) for text in texts) <= len(texts) + 32


def test_replicas_pay_once_for_a_summary(replicas: Replicas, models: CountingModels) -> None:
    pods = replicas.several(3, "--llm-url", models.url)
    # While the model holds back its answer, every replica finds the same turns due.
    models.answering.clear()
    for number, request in enumerate(prompt_requests(generate(random.Random(2), 24), whole_history=False)):
        pods[number % 3].call("BuildPrompt", scope=SCOPE, max_prompt_tokens=1500, **request)
    eventually(lambda: models.asked)
    assert len(models.asked) == 1
    models.answering.set()
    for pod in pods:
        pod.call("WaitUntilIdle", scope=USER)
    assert len(set(models.asked)) == len(models.asked)
    assert replicas.tables_holding("The user said") == ["memcar_records"]


def test_a_store_moves_to_the_database_and_back(replicas: Replicas, tmp_path: Path) -> None:
    alone, homes = replicas.embedded(), [replicas.embedded(), replicas.one(), replicas.embedded()]
    requests = list(prompt_requests(generate(random.Random(3), 18), whole_history=False))
    for memcar in (alone, homes[0]):
        say(memcar, USER | {"session_id": "deleted"}, "This leaves a gap.")
        memcar.call("DeleteSession", scope=USER | {"session_id": "deleted"})
    for stay, home in enumerate(homes):
        if stay:
            export = tmp_path / f"{stay}.jsonl"
            subprocess.run([BINARY, "export", export, "--address", homes[stay - 1].address], check=True)
            subprocess.run([BINARY, "restore", export, "--address", home.address], check=True)
        for request in requests[len(requests) * stay // 3 : len(requests) * (stay + 1) // 3]:
            same_prompt(alone, home, SCOPE, max_prompt_tokens=1500, **request)
    assert replicas.count("memcar_blobs") > 0
