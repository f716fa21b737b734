"""Made store.tar.xz, which every later build must open. A new format gets a new folder: never make this one again.

PYTHONPATH=tests/interop target/interop-venv/bin/python tests/interop/format-1/make.py
"""

import json
import tarfile
import tempfile
from pathlib import Path
from typing import Any

from counting_models import CountingModels
from random_user import run_command
from sidecar import Sidecar

Json = dict[str, Any]
NOW = "2026-03-02T09:00:00Z"
ANN = {"user_id": "ann", "session_id": "monday"}
LEI = {"tenant": "商店", "user_id": "李雷", "session_id": "周一"}
LOG = "".join(f"step {line} compiled in {line * 7} ms\n" for line in range(900))
WORDS = {
    "ann": ["Never book red-eye flights.", "My sister Maria works at Acme Corp.", "The heron stood in river {}."],
    "李雷": ["我对花生过敏。", "我住在杭州。", "白鹭站在第{}条河里。"],
}


def said(id: str, content: str, role: str = "ROLE_USER", **fields: Any) -> Json:
    return {"id": id, "role": role, "content": content, "time": NOW} | fields


def tell(memcar: Sidecar, scope: Json) -> list[tuple[str, Json]]:
    """Stores every kind of record, and returns the requests that read them."""
    reads: list[tuple[str, Json]] = []
    rule, news, filler = WORDS[scope["user_id"]]
    prompt = {"scope": scope, "max_prompt_tokens": 1500, "now": NOW}
    notes, shared = {"name": "notes"}, {"name": "help", "shared": True}

    def call(rpc: str, session: str = scope["session_id"], **request: Any) -> Json:
        return memcar.call(rpc, scope=scope | {"session_id": session}, **request)

    def read(rpc: str, session: str = scope["session_id"], **request: Any) -> None:
        reads.append((rpc, request | {"scope": scope | {"session_id": session}}))

    documents = [{"id": "returns", "content": "# Returns 退货\n\nWithin 30 days. 三十天内可以退货。", "source": "wiki"}]
    for collection in [notes, shared]:
        call("PutDocuments", collection=collection, documents=[*documents, {"id": "old", "content": "Withdrawn."}])
        call("PutSynonyms", collection=collection, synonyms=[{"phrases": ["refund", "退款"]}])
        call("DeleteDocuments", collection=collection, document_ids=["old"])
        read("ListDocuments", collection=collection)
    call("AppendMessages", "gone", messages=[said("g", "The marmot is a secret.")])
    call("DeleteSession", "gone")
    memcar.call("Purge")

    image = {"kind": "PART_KIND_IMAGE", "media_type": "image/png", "data": "iVBORw0KGgo="}
    opening = [
        said("rule", rule, importance=0.5, source="email", metadata={"ticket": "T-1"}, parts=[image]),
        said("call", "", "ROLE_ASSISTANT", tool_calls=[{"id": "c1", "name": "build", "arguments": "{}"}]),
        said("log", LOG, "ROLE_TOOL", tool_call_id="c1"),
        said("cut", "It compiled and", "ROLE_ASSISTANT", interrupted=True),
        said("event", "The parcel has shipped.", notification=True),
        said("news", news),
        said("slip", "I live in Oslo. The badger is a secret."),
        said("aside", "About the garden.", topic="garden"),
        said("back", "Back to the trip.", topic=""),
    ]
    call("AppendMessages", messages=opening, request_id="opening")
    read("AppendMessages", messages=opening, request_id="opening")
    memcar.call("BuildPrompt", **prompt)
    call("DeleteMessages", message_ids=["slip"])
    call("MergeTopics", from_topic="garden", into_topic="")
    call("AppendMessages", "other", messages=[said("habit", "I work as a nurse.")])
    [job] = [fact for fact in call("ListFacts")["facts"] if "nurse" in fact["text"]]
    call("DeleteFact", fact_id=job["id"])
    fact = call("PutFact", text="Gold member. 金卡会员。", kind="FACT_KIND_REPORT", attribute="tier", value="gold")
    call("PinFact", fact_id=fact["fact_id"], pinned=True)
    call("PutEntity", entity={"name": "Borealis", "aliases": ["北极光"], "roles": ["supplier"]})
    call("PutRelation", relation={"from": "Borealis", "label": "supplies", "to": "Cirrus"})
    call("PutEntity", entity={"name": "Dunlin"})
    call("DeleteEntity", name="Dunlin")
    read("Expand", handle=call("Condense", content=f"{LOG}done", tool_name="build", max_tokens=200)["handle"])
    call("UpdateSessionState", slots={"seat": {"value": "靠窗", "confirmed": True}})
    for turn in range(12):
        turn_of = [said(f"t{turn}", filler.format(turn) * 20)]
        memcar.call("BuildPrompt", **prompt, messages=turn_of, turn_context=f"tick {turn}")
    memcar.call("CompactSession", prompt=prompt, rebuild=True)
    memcar.call("CompactSession", prompt=prompt, summary="A trip was planned. 计划了一次旅行。")
    call("AppendMessages", messages=[said("draft", "A draft.")])
    call("RollBackSession", message_id="t11")
    call("ForkSession", new_session_id="fork", message_id="news")
    memcar.call("BuildPrompt", **prompt | {"scope": scope | {"session_id": "fork"}}, mode="MODE_FULL")
    call("EndSession", "fork")
    memcar.call("BuildPrompt", **prompt, messages=[said("last", "Can I have a refund?")], collections=["help"])
    call("WaitUntilIdle")

    for session in [scope["session_id"], "fork", "other"]:
        read("ListMessages", session, include_abandoned=True)
    for rpc in ["GetSessionState", "ListPrompts", "ListCompactions", "ExplainPrompt", "ListCollections"]:
        read(rpc)
    read("GetNeighbourhood", name="北极光")
    return reads


def main() -> None:
    with tempfile.TemporaryDirectory() as temporary, CountingModels() as models:
        folder = Path(temporary)
        flags = ["--embedder", models.url, "--embedder-model", "trigrams", "--llm-url", models.url, "--llm-facts"]
        with Sidecar(folder / "data", *flags) as memcar:
            forgotten = {"user_id": "bo", "session_id": "monday"}
            memcar.call("AppendMessages", scope=forgotten, messages=[said("g", "The marmot is a secret.")])
            memcar.call("ForgetUser", scope=forgotten)
            reads = tell(memcar, ANN) + tell(memcar, LEI)
            answers = [{"rpc": rpc, "request": it, "answer": memcar.call(rpc, **it)} for rpc, it in reads]
            (folder / "answers.json").write_text(json.dumps(answers, ensure_ascii=False))
            run_command("export", folder / "export.jsonl", "--address", memcar.address)
            memcar.stop()

        def without_owner(entry: tarfile.TarInfo) -> tarfile.TarInfo:
            entry.uid, entry.gid, entry.uname, entry.gname = 0, 0, "", ""
            return entry

        with tarfile.open(Path(__file__).with_name("store.tar.xz"), "w:xz") as archive:
            for name in ["data", "answers.json", "export.jsonl"]:
                archive.add(folder / name, name, filter=without_owner)


if __name__ == "__main__":
    main()
