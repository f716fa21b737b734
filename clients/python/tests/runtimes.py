"""Real agents with memory, behind one way of talking to them."""

import asyncio
from collections import defaultdict
from collections.abc import Callable
from typing import Any

from agents import Agent, OpenAIResponsesModel, Runner, function_tool
from langchain.agents import create_agent
from langchain_anthropic import ChatAnthropic
from langchain_openai import ChatOpenAI
from langgraph.checkpoint.memory import InMemorySaver
from openai import AsyncOpenAI

from memcar.langchain import MemcarMiddleware
from memcar.openai_agents import MemcarSession, memory_tools

BUDGET = 3000
SYSTEM = "You keep the warehouse running."
THINKING = {"type": "enabled", "budget_tokens": 1024}
MODELS: dict[str, Callable[[], Any]] = {
    "chat": lambda: ChatOpenAI(model="gpt-4o", max_retries=0),
    "responses": lambda: ChatOpenAI(model="gpt-4o", use_responses_api=True, max_retries=0),
    "anthropic": lambda: ChatAnthropic(model="claude-sonnet-4-5", max_tokens=2048, thinking=THINKING, max_retries=0),
}


def read_log() -> str:
    """Reads the conveyor's log."""
    return "\n".join(f"belt {line % 7} moved crate {line * 7919} to bay {line % 13}" for line in range(1, 2001))


class LangChain:
    def __init__(self, loop: asyncio.Runner, model: str, *, keeps_history: bool, is_async: bool) -> None:
        self.loop, self.is_async = loop, is_async
        self.agent = create_agent(
            MODELS[model](),
            [read_log],
            system_prompt=SYSTEM,
            middleware=[MemcarMiddleware(max_prompt_tokens=BUDGET)],
            checkpointer=InMemorySaver() if keeps_history else None,
        )

    def say(self, user: str, session: str, text: str, stream: bool = False) -> str:
        run: Any = {
            "input": {"messages": [{"role": "user", "content": text}]},
            "config": {"configurable": {"thread_id": f"{user}/{session}"}},
            "context": {"user_id": user, "session_id": session},
            "stream_mode": ["values", "messages"] if stream else ["values"],
        }

        async def stream_async() -> list[Any]:
            return [event async for event in self.agent.astream(**run)]

        events = self.loop.run(stream_async()) if self.is_async else list(self.agent.stream(**run))
        return str(events[-1][1]["messages"][-1].text)


class OpenAiAgents:
    def __init__(self, loop: asyncio.Runner, history: str) -> None:
        self.loop, self.history = loop, history
        self.kept: dict[tuple[str, str], list[Any]] = defaultdict(list)
        model = OpenAIResponsesModel("gpt-4o", AsyncOpenAI(max_retries=0))
        tools = [function_tool(read_log), *memory_tools()]
        self.agent = Agent(name="keeper", instructions=SYSTEM, model=model, tools=tools)

    def say(self, user: str, session: str, text: str, stream: bool = False) -> str:
        memory = MemcarSession(user, session, max_prompt_tokens=BUDGET)
        options: Any = {"session" if self.history == "session" else "hooks": memory, "run_config": memory.run_config()}
        items = self.kept[user, session] if self.history == "own" else []
        items.append({"role": "user", "content": text})

        async def run() -> Any:
            if not stream:
                return await Runner.run(self.agent, items, **options)
            result = Runner.run_streamed(self.agent, items, **options)
            async for _ in memory.stream_events(result):
                pass
            return result

        result = self.loop.run(run())
        items[:] = result.to_input_list()
        return str(result.final_output)


RUNTIMES: dict[str, Callable[[asyncio.Runner], Any]] = {
    "langchain-chat": lambda loop: LangChain(loop, "chat", keeps_history=False, is_async=False),
    "langchain-chat-checkpointer-async": lambda loop: LangChain(loop, "chat", keeps_history=True, is_async=True),
    "langchain-responses-checkpointer": lambda loop: LangChain(loop, "responses", keeps_history=True, is_async=False),
    "langchain-anthropic-async": lambda loop: LangChain(loop, "anthropic", keeps_history=False, is_async=True),
    "langchain-anthropic-checkpointer": lambda loop: LangChain(loop, "anthropic", keeps_history=True, is_async=False),
    "agents-session": lambda loop: OpenAiAgents(loop, "session"),
    "agents-own-history": lambda loop: OpenAiAgents(loop, "own"),
    "agents-no-history": lambda loop: OpenAiAgents(loop, "none"),
}
