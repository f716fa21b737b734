"""Whatever an agent does, in whichever format, every prompt is one that its provider accepts."""

import itertools
import json
import os
import random
from typing import Any, Literal

import pytest

import rules
import sdk_types
from conversation import Conversation
from dialects import ANTHROPIC, CHAT, DIALECTS, GEMINI, RESPONSES, THOUGHT, Call, Dialect
from rules import Json

WORDS = 'pallet crate invoice Oslo forklift supplier delay 仓库 发票 "quoted" back\\slash <b> 📦 Tuesday'.split()
ODD_IDS = ["functions.look_up:0", "调用", "call with spaces", "x" * 200, "same"]
SEEDS = range(int(os.environ.get("INTEROP_SEEDS", "2")))
# What an agent sends again beside its new messages: nothing, its own whole history, or memcar's last prompt.
Keeps = Literal["nothing", "whole", "prompt"]


class Agent:
    """Keeps a history, as a framework would, and signs its thinking over the prompt that it was given."""

    def __init__(self, chat: Conversation, out: Dialect, keeps: Keeps, budget: int) -> None:
        self.chat, self.own, self.out, self.keeps, self.budget = chat, chat.dialect, out, keeps, budget
        self.history: list[Json] = []
        self.body: Json = {}
        self.compactions = 0
        self.serial = itertools.count()

    def ask(self, items: list[Json], **request: Any) -> None:
        self.history += items
        sent = self.own.request(self.history)
        if self.own is ANTHROPIC:
            sent["thinking"] = {"type": "enabled", "budget_tokens": 1024}
        self.body = self.chat.prompt(
            sent, self.out, whole_history=self.keeps != "nothing", max_prompt_tokens=self.budget, **request
        )
        self.compactions += self.chat.response.get("epoch_cause") == "EPOCH_CAUSE_COMPACTION"
        self.history = {"nothing": [], "whole": self.history, "prompt": list(self.body[self.out.key])}[self.keeps]
        if self.keeps == "prompt" and self.own is CHAT:
            del self.history[0]  # The system message, which each request adds anew.
        self.check_thinking()

    def reply(self, text: str, calls: list[Call] | None = None) -> None:
        signature = f"{next(self.serial):08}"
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


def converse(agent: Agent, dice: random.Random, least_turns: int) -> None:
    chat, own, questions, regenerated = agent.chat, agent.own, [], []
    while len(questions) < least_turns or not agent.compactions:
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
            if agent.keeps == "whole" and dice.random() < 0.2:
                regenerated.append(f"Draft {turn}.")
                chat.resend(agent.history + own.reply(regenerated[-1]))
                agent.ask([])
            agent.reply(sentence(dice, 120))
    sdk_types.check(agent.out.name, agent.body)
    assert [message["content"] for message in chat.stored(roles=["ROLE_USER"])] == questions
    assert chat.abandoned() == regenerated


@pytest.mark.parametrize("seed", SEEDS)
@pytest.mark.parametrize("keeps", ["nothing", "whole"])
@pytest.mark.parametrize("out", DIALECTS)
def test_random_conversations_give_valid_prompts(chat: Conversation, out: Dialect, keeps: Keeps, seed: int) -> None:
    dice = random.Random(f"{chat.dialect.name} {out.name} {keeps} {seed}")
    converse(Agent(chat, out, keeps, budget=dice.choice([3000, 4500])), dice, 12 if out is chat.dialect else 4)


@pytest.mark.parametrize("seed", SEEDS)
def test_an_agent_may_go_on_from_each_prompt(chat: Conversation, seed: int) -> None:
    dice = random.Random(f"{chat.dialect.name} {seed}")
    converse(Agent(chat, chat.dialect, "prompt", budget=dice.choice([3000, 4500])), dice, 12)


@pytest.mark.parametrize("keeps", ["nothing", "whole", "prompt"])
def test_a_loop_of_300_rounds_stays_valid_through_its_compactions(chat: Conversation, keeps: Keeps) -> None:
    own, dice = chat.dialect, random.Random(300)
    agent, thinking_count = Agent(chat, own, keeps, budget=2500), 0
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
