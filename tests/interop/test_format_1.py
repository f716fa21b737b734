"""A data directory of format 1 opens, and gives what the build that wrote it gave. See format-1/make.py."""

import json
import tarfile
from pathlib import Path
from typing import Any

import pytest

from counting_models import CountingModels
from random_user import run_command
from sidecar import Sidecar

KINDS = {"Message", "Original", "HeadMoved", "Control", "Fact", "Read", "Graph", "Document", "Synonyms", "Prompt"}
KINDS |= {"Receipt", "Tombstone"}
ANN = {"user_id": "ann", "session_id": "monday"}
LEI = {"tenant": "商店", "user_id": "李雷", "session_id": "周一"}


@pytest.fixture
def unpacked(tmp_path: Path) -> Path:
    with tarfile.open(Path(__file__).parent / "format-1/store.tar.xz") as archive:
        archive.extraction_filter = getattr(tarfile, "data_filter", None)
        archive.extractall(tmp_path)
    return tmp_path


def without_additions(new: Any, old: Any) -> Any:
    """A later build may add fields."""
    if isinstance(new, dict) and isinstance(old, dict):
        return {key: without_additions(new[key], old[key]) for key in old if key in new}
    if isinstance(new, list) and isinstance(old, list) and len(new) == len(old):
        return list(map(without_additions, new, old))
    return new


def test_every_record_and_answer_is_as_it_was(unpacked: Path) -> None:
    old = [json.loads(line) for line in (unpacked / "export.jsonl").read_bytes().splitlines()]
    assert {kind for line in old if line["type"] == "record" for kind in line["data"]["record"]} == KINDS

    with Sidecar(unpacked / "data") as memcar:
        new = [json.loads(line) for line in run_command("export", "--address", memcar.address).splitlines()]
        assert without_additions(new, old) == old
        for read in json.loads((unpacked / "answers.json").read_bytes()):
            assert without_additions(memcar.call(read["rpc"], **read["request"]), read["answer"]) == read["answer"]
    run_command("verify", "--data-dir", unpacked / "data")


def test_its_sessions_go_on_with_their_vectors_and_deletions(unpacked: Path) -> None:
    with (
        CountingModels() as models,
        Sidecar(unpacked / "data", "--embedder", models.url, "--embedder-model", "trigrams") as memcar,
    ):
        for scope, rule in [(ANN, "Never book red-eye flights"), (LEI, "我对花生过敏")]:
            memcar.call("WaitUntilIdle", scope=scope)
            assert not any(rule in text for text in models.embedded)
            facts = " ".join(fact["text"] for fact in memcar.call("ListFacts", scope=scope)["facts"])
            assert rule in facts and "金卡会员" in facts and "nurse" not in facts and "Oslo" not in facts

            late = [{"id": "g", "role": "ROLE_USER", "content": "The marmot is a secret."}]
            assert "stored_count" not in memcar.call(
                "AppendMessages", scope=scope | {"session_id": "gone"}, messages=late
            )

            turn = {"messages": [{"role": "ROLE_USER", "content": "Thanks."}], "now": "2026-03-02T09:01:00Z"}
            prompt = memcar.call("BuildPrompt", scope=scope, max_prompt_tokens=1500, **turn)
            assert "epoch_cause" not in prompt and prompt["stable_message_count"] > 0


def test_its_export_is_restored(unpacked: Path) -> None:
    with Sidecar(unpacked / "empty") as memcar:
        run_command("restore", unpacked / "export.jsonl", "--address", memcar.address)
        assert memcar.call("GetSessionState", scope=LEI)["slots"]["seat"]["value"] == "靠窗"
