"""Chooses a request that is valid for a memory. Each text holds a made-up word, its mark, by which it is traced."""

import random
from typing import Any

from memory_model import Json, Memory

SESSIONS = ["monday", "tuesday", "星期三"]
TOPICS = ["", "work", "旅行"]
ENTITIES = ["Acme", "Borealis", "长江公司"]
COLLECTION = {"name": "notes"}
MARK = "zq[bcdfghkmnp]{10}"
# The rules find no fact or name in these, so the model need not know the rules.
TEXTS = ["the river {} ran past the mill, and the wheel turned slowly all day. ", "河水 {} 慢慢地流过去了。"]
# The methods of Requests, and how often each is chosen.
MIX = {"append": 16, "prompt": 16, "edit": 6, "compact": 3, "roll_back": 6, "fork": 6, "state": 6, "merge_topics": 3}
MIX |= {"end": 1, "fact": 8, "graph": 8, "document": 6, "original": 4}
MIX |= {"delete_message": 6, "delete_session": 4, "forget": 1}

# An RPC, its request, and the method of Memory with its arguments. None if there is nothing to do it to.
Choice = tuple[str, Json, tuple[Any, ...]] | None


class Requests:
    def __init__(self, rng: random.Random, memory: Memory) -> None:
        self.rng, self.memory = rng, memory
        # How many messages name a topic.
        self.topic_share = 0.2
        self.handles: dict[str, str] = {}
        self.fact_ids: dict[str, str] = {}
        self.searchable: set[str] = set()
        # A replaced document is not erased from the prompts that showed it.
        self.replaced: set[str] = set()

    def choose(self, mix: dict[str, int]) -> tuple[str, Json, tuple[Any, ...]]:
        while True:
            [kind] = self.rng.choices(list(mix), list(mix.values()))
            self.name = self.rng.choice(SESSIONS)
            self.session = self.memory.session(self.name)
            if choice := getattr(self, kind)():
                return choice[0], {"session": self.name} | choice[1], choice[2]

    def mark(self) -> str:
        return "zq" + "".join(self.rng.choices("bcdfghkmnp", k=10))

    def text(self, repeats: int = 1) -> str:
        mark = self.mark()
        self.searchable.add(mark)
        return (self.rng.choice(TEXTS).format(mark) * repeats).strip()

    def any_of(self, items: Any) -> Any:
        return self.rng.choice(sorted(items)) if items else None

    def said(self, role: str) -> Json:
        # The longest are stored apart from their records.
        [repeats] = self.rng.choices([1, 8, 500], [30, 9, 1])
        message = {"id": f"m{self.rng.getrandbits(40):x}", "role": role, "content": self.text(repeats)}
        return message | ({"topic": self.rng.choice(TOPICS)} if self.rng.random() < self.topic_share else {})

    def append(self) -> Choice:
        messages = [self.said("ROLE_USER"), self.said("ROLE_ASSISTANT")]
        return "AppendMessages", {"messages": messages}, ("append", self.name, self.session.head, messages)

    def prompt(self) -> Choice:
        messages = [self.said("ROLE_USER")]
        request = {"messages": messages, "max_prompt_tokens": 600, "collections": [COLLECTION["name"]]}
        return "BuildPrompt", request, ("append", self.name, self.session.head, messages)

    def edit(self) -> Choice:
        after, messages = self.any_of(["", *self.session.messages]), [self.said("ROLE_USER")]
        request = {"messages": messages, "after_message_id": after, "from_start": not after}
        return "AppendMessages", request, ("append", self.name, after, messages)

    def compact(self) -> Choice:
        return ("CompactSession", {"max_prompt_tokens": 600}, ("stay",)) if self.session.head else None

    def roll_back(self) -> Choice:
        if not self.session.messages:
            return None
        to = self.any_of(["", *self.session.messages])
        return "RollBackSession", {"message_id": to} if to else {"to_start": True}, ("roll_back", self.name, to)

    def fork(self) -> Choice:
        unused = [name for name in SESSIONS if self.memory.session(name) == type(self.session)()]
        last, new = self.any_of(self.session.messages), self.any_of(unused)
        request = {"message_id": last, "new_session_id": new}
        return ("ForkSession", request, ("fork", self.name, last, new)) if last and new else None

    def state(self) -> Choice:
        key, value = self.rng.choice(["seat", "日期"]), str(self.rng.getrandbits(30))
        if key in self.session.state() and self.rng.random() < 0.3:
            return "UpdateSessionState", {"remove": [key]}, ("set_slot", self.name, key, None)
        return "UpdateSessionState", {"slots": {key: {"value": value}}}, ("set_slot", self.name, key, value)

    def merge_topics(self) -> Choice:
        if len(self.session.topics()) < 2:
            return None
        source, into = self.rng.sample(sorted(self.session.topics()), 2)
        return "MergeTopics", {"from_topic": source, "into_topic": into}, ("merge_topics", self.name, source, into)

    def end(self) -> Choice:
        return ("EndSession", {}, ("stay",)) if self.session.head else None

    def fact(self) -> Choice:
        old, pinned, chance = self.any_of(self.memory.facts), self.rng.random() < 0.5, self.rng.random()
        if old and chance < 0.4:
            return "DeleteFact", {"fact_id": self.fact_ids[old]}, ("delete_fact", old)
        if old and chance < 0.6:
            pinned = not self.memory.facts[old]
            return "PinFact", {"fact_id": self.fact_ids[old], "pinned": pinned}, ("put_fact", old, pinned)
        text = self.text()
        return "PutFact", {"text": text, "pinned": pinned}, ("put_fact", text, pinned)

    def graph(self) -> Choice:
        first, second = self.rng.sample(ENTITIES, 2)
        relation = {"relation": {"from": first, "label": "supplies", "to": second}}
        if (first, second) in self.memory.relations:
            return "DeleteRelation", relation, ("unrelate", first, second)
        if self.rng.random() < 0.6:
            return "PutRelation", relation, ("relate", first, second)
        if first in self.memory.entities.union(*self.memory.relations) and self.rng.random() < 0.7:
            return "DeleteEntity", {"name": first}, ("delete_entity", first)
        return "PutEntity", {"entity": {"name": first}}, ("put_entity", first)

    def document(self) -> Choice:
        id = self.rng.choice(["guide", "手册"])
        if id in self.memory.documents:
            if self.rng.random() < 0.6:
                return "DeleteDocuments", {"collection": COLLECTION, "document_ids": [id]}, ("delete_document", id)
            self.replaced |= {mark for mark in self.searchable if mark in self.memory.documents[id]}
        content = f"# v{self.rng.getrandbits(30)}\n\n{self.text()}"
        request = {"collection": COLLECTION, "documents": [{"id": id, "content": content}]}
        return "PutDocuments", request, ("put_document", id, content)

    def original(self) -> Choice:
        kept = {output for _, output in self.memory.originals}
        if kept and self.rng.random() < 0.4:
            output = self.any_of(kept)
            return "DeleteMessages", {"handles": [self.handles[output]]}, ("delete_original", output)
        # Every known handle is tried at every check, so only the last few deleted ones are remembered.
        for output in [output for output in self.handles if output not in kept][:-3]:
            del self.handles[output]
        mark = self.mark()
        output = "".join(f"step {line} of {mark} took {line * 7} ms\n" for line in range(self.rng.choice([60, 600])))
        return "Condense", {"content": output, "max_tokens": 200}, ("condense", self.name, output)

    def delete_message(self) -> Choice:
        id = self.any_of(self.session.messages)
        return ("DeleteMessages", {"message_ids": [id]}, ("delete_message", self.name, id)) if id else None

    def delete_session(self) -> Choice:
        return "DeleteSession", {}, ("delete_session", self.name)

    def forget(self) -> Choice:
        return "ForgetUser", {}, ("forget",)
