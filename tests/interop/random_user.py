"""A user who sends seeded random requests, and compares the server's memory with `memory_model`."""

import random
import re
import subprocess
from collections.abc import Callable
from operator import methodcaller
from pathlib import Path
from typing import Any, NamedTuple

from memory_model import Json, Memory
from random_requests import COLLECTION, MARK, MIX, SESSIONS, Requests
from sidecar import BINARY, RpcError, Sidecar


class Step(NamedTuple):
    rpc: str
    request: Json
    effect: Callable[[Memory], None]

    def __str__(self) -> str:
        return f"{self.rpc} {str(self.request):.300}"


def run_command(*arguments: str | Path, input: bytes | None = None) -> bytes:
    done = subprocess.run([BINARY, *arguments], input=input, capture_output=True, timeout=60)
    assert done.returncode == 0, done.stdout + done.stderr
    return done.stdout


def marks_in(texts: list[str]) -> set[str]:
    return set(re.findall(MARK, " ".join(texts)))


def differences(observed: Json, expected: Json) -> str:
    """A line for each entry that only one side has. Empty if they agree."""

    def entries(value: Any) -> list[Any]:
        return list(value.items() if isinstance(value, dict) else value)

    lines = []
    for key in [key for key in expected if observed[key] != expected[key]]:
        found, wanted = entries(observed[key]), entries(expected[key])
        apart = [f"only the server has {it}" for it in found if it not in wanted]
        apart += [f"only the model has {it}" for it in wanted if it not in found]
        lines += [f"{key}: {line:.200}" for line in apart or ["the order or the repeats differ"]]
    return "\n".join(lines)


class RandomUser:
    def __init__(self, memcar: Sidecar, name: str) -> None:
        self.memcar, self.name = memcar, name
        self.rng = random.Random(name)
        self.memory = Memory()
        self.requests = Requests(self.rng, self.memory)
        self.answered: list[Step] = []
        # Sent, and not answered with success.
        self.in_doubt: Step | None = None

    def call(self, rpc: str, session: str = "", **request: Any) -> Json:
        request["scope"] = {"user_id": self.name, "session_id": session}
        return self.memcar.call(rpc, **({"prompt": request} if rpc == "CompactSession" else request))

    def act(self, mix: dict[str, int] = MIX) -> None:
        rpc, request, effect = self.requests.choose(mix)
        self.carry_out(Step(rpc, request | {"request_id": self.requests.mark()}, methodcaller(*effect)))

    def carry_out(self, step: Step) -> None:
        self.in_doubt = step
        answer = self.call(step.rpc, **step.request)
        self.in_doubt = None
        step.effect(self.memory)
        self.answered.append(step)
        if step.rpc == "Condense":
            self.requests.handles[step.request["content"]] = answer["handle"]
        elif step.rpc == "PutFact":
            self.requests.fact_ids[step.request["text"]] = answer["fact_id"]
        elif step.rpc in ("BuildPrompt", "CompactSession"):
            prompt = answer.get("prompt", answer)
            shown = marks_in([message.get("content", "") for message in prompt.get("messages", [])])
            assert shown <= marks_in(self.memory.current_texts()) | self.requests.replaced, self.story()
            assert prompt["token_count"] <= step.request["max_prompt_tokens"]

    def retry_an_old_request(self) -> None:
        """It must change nothing, though what it named may be gone."""
        for step in self.rng.sample(self.answered, min(1, len(self.answered))):
            try:
                self.call(step.rpc, **step.request)
            except RpcError as error:
                assert re.search("ERASED|NOT_FOUND", error.body), f"{step.rpc}: {error}\n{self.story()}"

    def move(self) -> None:
        """Goes on under a new name, with an export of the old one's memory."""
        address = ["--address", self.memcar.address]
        export = run_command("export", *address, "--user", self.name)
        if b'"record"' in export:
            run_command("restore", "-", *address, "--user", f"{self.name}+", input=export)
            self.call("ForgetUser")
            self.name += "+"
            self.answered.clear()

    def settle(self) -> None:
        """After a failure: the request in doubt is there whole or not at all, and its retry stores it once."""
        if step := self.in_doubt:
            after = self.memory.copy()
            step.effect(after)
            observed = self.observed()
            without, whole = (differences(observed, self.expected(it)) for it in (self.memory, after))
            assert not (without and whole), (
                f"{self.story()}\nIn doubt: {step}\nIf it was not stored:\n{without}\nIf it was:\n{whole}"
            )
            self.carry_out(step)
        self.check()

    def check(self) -> None:
        differing = differences(self.observed(), self.expected(self.memory))
        assert not differing, f"{self.story()}\n{differing}"

    def check_search(self) -> None:
        searchable = sorted(self.requests.searchable - self.requests.replaced)
        for mark in self.rng.sample(searchable, min(2, len(searchable))):
            hits = self.call("Search", query=mark, collections=[COLLECTION["name"]]).get("hits", [])
            found, current = marks_in([hit["text"] for hit in hits]), marks_in(self.memory.current_texts())
            assert found <= current and (mark in found) == (mark in current), f"{mark}\n{self.story()}"

    def erased_marks(self) -> set[str]:
        return self.requests.searchable - self.requests.replaced - marks_in(self.memory.stored_texts())

    def expected(self, memory: Memory) -> Json:
        sessions = {name: memory.session(name) for name in SESSIONS}
        view = {
            "sessions": {name: (it.head, it.topics()) for name, it in sessions.items() if it.head},
            "facts": memory.facts,
            "entities": memory.entities.union(*memory.relations),
            "relations": memory.relations,
            "documents": {id: content.split()[1] for id, content in memory.documents.items()},
            "originals": {output for _, output in memory.originals if output in self.requests.handles},
        }
        for name, session in sessions.items():
            view[f"messages of {name}"] = [(id, it.parent, it.content) for id, it in session.messages.items()]
            view[f"state of {name}"] = session.state()
        return view

    def observed(self) -> Json:
        def listed(rpc: str, key: str, **request: Any) -> list[Json]:
            return self.call(rpc, **request).get(key, [])

        entities = {entity["name"] for entity in listed("ListEntities", "entities")}
        view = {
            "sessions": {
                it["id"]: (it["head_message_id"], {one.get("name", ""): one["message_count"] for one in it["topics"]})
                for it in listed("ListSessions", "sessions")
                if "head_message_id" in it
            },
            "facts": {fact["text"]: fact.get("pinned", False) for fact in listed("ListFacts", "facts")},
            "entities": entities,
            "relations": {
                (it["from"], it["to"]) for name in entities for it in listed("GetNeighbourhood", "relations", name=name)
            },
            "documents": {it["id"]: it["title"] for it in listed("ListDocuments", "documents", collection=COLLECTION)},
            "originals": {self.expanded(handle) for handle in self.requests.handles.values()} - {None},
        }
        for name in SESSIONS:
            messages = listed("ListMessages", "messages", session=name, include_abandoned=True, page_size=1000)
            view[f"messages of {name}"] = [(it["id"], it.get("parent_id", ""), it["content"]) for it in messages]
            slots = self.call("GetSessionState", name).get("slots", {})
            view[f"state of {name}"] = {key: slot["value"] for key, slot in slots.items()}
        return view

    def expanded(self, handle: str) -> str | None:
        try:
            return self.call("Expand", handle=handle)["content"]
        except RpcError as error:
            assert "HANDLE_NOT_FOUND" in error.body
            return None

    def story(self) -> str:
        return "\n".join(f"{self.name}: {step}" for step in self.answered[-60:])
