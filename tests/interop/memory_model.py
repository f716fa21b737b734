"""What one user's memory should hold, in plain lists and dicts. Each method is the effect of one RPC."""

import copy
from collections import Counter
from dataclasses import dataclass, field, replace
from typing import Any

Json = dict[str, Any]


@dataclass(frozen=True)
class Said:
    parent: str
    content: str
    topic: str


@dataclass
class Session:
    # By id, in the order stored. The empty id is the start.
    messages: dict[str, Said] = field(default_factory=dict)
    head: str = ""
    # The head at the time of each change, and the whole state after it.
    changes: list[tuple[str, dict[str, str]]] = field(default_factory=list)
    merged: dict[str, str] = field(default_factory=dict)

    def branch(self, last: str) -> list[str]:
        return [*self.branch(self.messages[last].parent), last] if last else []

    def topics(self) -> dict[str, int]:
        topics = (self.messages[id].topic for id in self.branch(self.head))
        return dict(Counter(self.merged.get(topic, topic) for topic in topics))

    def state(self) -> dict[str, str]:
        states = [slots for id in ["", *self.branch(self.head)] for at, slots in self.changes if at == id]
        return states[-1] if states else {}


@dataclass
class Memory:
    sessions: dict[str, Session] = field(default_factory=dict)
    # Whether each is pinned, by its text.
    facts: dict[str, bool] = field(default_factory=dict)
    # Those that were put. The ends of a relation are listed for as long as it lasts.
    entities: set[str] = field(default_factory=set)
    relations: set[tuple[str, str]] = field(default_factory=set)
    documents: dict[str, str] = field(default_factory=dict)
    # For each session and output that Condense kept, the ids of the messages that came before it.
    originals: dict[tuple[str, str], set[str]] = field(default_factory=dict)

    def session(self, name: str) -> Session:
        return self.sessions.setdefault(name, Session())

    def append(self, name: str, after: str, messages: list[Json]) -> None:
        session = self.session(name)
        session.head = after
        for message in messages:
            inherited = session.messages[session.head].topic if session.head else ""
            session.messages[message["id"]] = Said(session.head, message["content"], message.get("topic", inherited))
            session.head = message["id"]

    def roll_back(self, name: str, to: str) -> None:
        self.session(name).head = to

    def fork(self, name: str, last: str, new: str) -> None:
        source = self.session(name)
        messages = {id: source.messages[id] for id in source.branch(last)}
        changes = [change for id in ["", *messages] for change in source.changes if change[0] == id]
        self.sessions[new] = Session(messages, last, changes, dict(source.merged))
        for (session, output), earlier in list(self.originals.items()):
            if session == name and last not in earlier:
                self.originals[new, output] = set()

    def set_slot(self, name: str, key: str, value: str | None) -> None:
        session = self.session(name)
        slots = {key: value for key, value in (session.state() | {key: value}).items() if value is not None}
        session.changes.append((session.head, slots))

    def merge_topics(self, name: str, source: str, into: str) -> None:
        session = self.session(name)
        session.merged = {old: into if new == source else new for old, new in session.merged.items()} | {source: into}

    def delete_message(self, name: str, id: str) -> None:
        session = self.session(name)
        state, has_changes = session.state(), any(at == id for at, _ in session.changes)
        parent = session.messages.pop(id).parent
        for other, said in session.messages.items():
            if said.parent == id:
                session.messages[other] = replace(said, parent=parent)
        session.changes = [(parent if at == id else at, slots) for at, slots in session.changes]
        if session.head == id:
            session.head = parent
        if has_changes:
            session.changes.append((session.head, state))

    def delete_session(self, name: str) -> None:
        self.sessions.pop(name, None)
        self.originals = {key: earlier for key, earlier in self.originals.items() if key[0] != name}

    def condense(self, name: str, output: str) -> None:
        self.originals[name, output] = set(self.session(name).messages)

    def delete_original(self, output: str) -> None:
        self.originals = {key: earlier for key, earlier in self.originals.items() if key[1] != output}

    def put_fact(self, text: str, pinned: bool) -> None:
        self.facts[text] = pinned

    def delete_fact(self, text: str) -> None:
        del self.facts[text]

    def relate(self, first: str, second: str) -> None:
        self.relations.add((first, second))

    def unrelate(self, first: str, second: str) -> None:
        self.relations.remove((first, second))

    def put_entity(self, name: str) -> None:
        self.entities.add(name)

    def delete_entity(self, name: str) -> None:
        self.entities.discard(name)
        self.relations = {relation for relation in self.relations if name not in relation}

    def put_document(self, id: str, content: str) -> None:
        self.documents[id] = content

    def delete_document(self, id: str) -> None:
        del self.documents[id]

    def forget(self) -> None:
        self.__init__()

    def stay(self) -> None:
        """For a request that changes nothing that the model holds."""

    def copy(self) -> "Memory":
        return copy.deepcopy(self)

    def current_texts(self) -> list[str]:
        """What a search or a prompt may show."""
        said = [it.messages[id].content for it in self.sessions.values() for id in it.branch(it.head)]
        return [*said, *self.facts, *self.documents.values(), *(output for _, output in self.originals)]

    def stored_texts(self) -> list[str]:
        return self.current_texts() + [said.content for it in self.sessions.values() for said in it.messages.values()]
