"""Whatever an agent does, in whichever format, every prompt is one that its provider accepts."""

import hashlib
import json
import random
from typing import Any

import pytest

import rules
import sdk_types
from conversation import Conversation
from dialects import ANTHROPIC, DIALECTS, GEMINI, RESPONSES, THOUGHT, Call, Dialect
from rules import Json

WORDS = 'pallet crate invoice Oslo forklift supplier delay 仓库 发票 "quoted" back\\slash <b> 📦 Tuesday'.split()
ODD_IDS = ["functions.look_up:0", "调用", "call with spaces", "x" * 200, "same"]


class Agent:
    """Keeps a history, as a framework would, and signs its thinking over the prompt that it was given."""

    def __init__(self, chat: Conversation, out: Dialect, is_whole: bool, budget: int) -> None:
        self.chat, self.own, self.out, self.is_whole, self.budget = chat, chat.dialect, out, is_whole, budget
        self.history: list[Json] = []
        self.sent = 0
        self.body: Json = {}
        self.compactions = 0

    def ask(self, items: list[Json], **request: Any) -> None:
        self.history += items
        sent = self.own.request(self.history[0 if self.is_whole else self.sent :])
        if self.own is ANTHROPIC:
            sent["thinking"] = {"type": "enabled", "budget_tokens": 1024}
        self.sent = len(self.history)
        self.body = self.chat.prompt(
            sent, self.out, whole_history=self.is_whole, max_prompt_tokens=self.budget, **request
        )
        self.compactions += self.chat.response.get("epoch_cause") == "EPOCH_CAUSE_COMPACTION"
        self.check_thinking()

    def reply(self, text: str, calls: list[Call] | None = None) -> None:
        signature = hashlib.sha256(str(len(self.history)).encode()).hexdigest()
        if self.out is ANTHROPIC:
            signature = rules.signature(self.body, self.body["messages"])
        self.history += self.own.reply(text, calls, signature)

    def shows(self, text: str) -> bool:
        return text in self.chat.response["provider_json"]

    def check_thinking(self) -> None:
        items = self.body[self.out.key]
        assert self.out is self.own or not self.shows(THOUGHT)
        if self.out is RESPONSES:
            for before, item in zip([{}, *items], [*items, {}], strict=True):
                follows_its_reasoning = item.get("id") == f"item0_{before.get('encrypted_content')}"
                assert follows_its_reasoning == (before.get("type") == "reasoning")
                assert follows_its_reasoning or not item.get("id", "").startswith("item0_")
        if self.out is GEMINI:
            for content in items:
                signed = ["thoughtSignature" in part for part in content["parts"] if "functionCall" in part]
                assert signed == [at == 0 for at in range(len(signed))]


def sentence(dice: random.Random, most_words: int = 30) -> str:
    return " ".join(dice.choices(WORDS, k=dice.randint(3, most_words))) + "."


def random_calls(dice: random.Random, round: str, is_odd: bool) -> list[Call]:
    count = dice.choice([1, 1, 2, 3])
    ids = dice.sample(ODD_IDS, count) if is_odd else [f"call_{round}_{at}" for at in range(count)]
    rows = json.dumps([{"shelf": shelf, "holds": sentence(dice, 6)} for shelf in range(150)])
    results = [sentence(dice), sentence(dice, 200), '{"count": 3}', "", rows]
    return [Call(id, {"shelf": dice.randint(0, 99)}, dice.choice(results), dice.random() < 0.1) for id in ids]


@pytest.mark.parametrize("is_whole", [False, True], ids=["incremental", "whole"])
@pytest.mark.parametrize("out", DIALECTS)
def test_random_conversations_give_valid_prompts(chat: Conversation, out: Dialect, is_whole: bool) -> None:
    own, dice = chat.dialect, random.Random(f"{chat.dialect.name} {out.name} {is_whole}")
    agent, questions = Agent(chat, out, is_whole, budget=dice.choice([3000, 4500])), []
    while len(questions) < (12 if out is own else 4) or not agent.compactions:
        turn = len(questions)
        questions.append(f"Question {turn}: {sentence(dice, 120)}")
        agent.ask(own.user(questions[-1], dice.random() < 0.2), turn_context=dice.choice(["", f"Page {turn} is open."]))
        assert agent.shows(f"Question {turn}:")
        for round in range(dice.choice([0, 1, 1, 3])):
            calls = random_calls(dice, f"{turn}_{round}", is_odd=dice.random() < 0.3)
            agent.reply(dice.choice(["", sentence(dice)]), calls)
            if dice.random() < 0.15:
                agent.history += own.results(calls[1:])
                break
            agent.ask(own.results(dice.sample(calls, len(calls))))
        else:
            agent.reply(sentence(dice, 120))
    sdk_types.check(out.name, agent.body)
    assert [message["content"] for message in chat.stored(roles=["ROLE_USER"])] == questions
    assert chat.abandoned() == []


def test_a_loop_of_300_rounds_stays_valid_through_its_compactions(chat: Conversation) -> None:
    own, dice = chat.dialect, random.Random(300)
    agent, thinking_count = Agent(chat, own, is_whole=own in (ANTHROPIC, RESPONSES), budget=2500), 0
    agent.ask(own.user("Count the stock on every shelf."))
    for round in range(300):
        calls = [Call(f"call_{round}", {"shelf": round}, f"Shelf {round} holds {sentence(dice, 8)}")]
        agent.reply("", calls)
        agent.ask(own.results(calls))
        assert agent.shows("Count the stock on every shelf.") and agent.shows(f"Shelf {round} holds")
        thinking_count += agent.shows(THOUGHT)
        if "epoch_cause" in chat.response:
            sdk_types.check(own.name, agent.body)
    assert agent.compactions > 1
    assert thinking_count >= 300 - agent.compactions
    assert len(chat.stored()) == 601
