"""`memcar mcp`, through the official client."""

import asyncio
import json
from collections.abc import AsyncIterator
from contextlib import asynccontextmanager
from pathlib import Path
from typing import Any

from mcp import ClientSession, StdioServerParameters
from mcp.client.stdio import stdio_client

from sidecar import BINARY, Sidecar

FACT = "The user is allergic to peanuts."


@asynccontextmanager
async def connected(*flags: str) -> AsyncIterator[ClientSession]:
    server = StdioServerParameters(command=BINARY, args=["mcp", *flags])
    async with asyncio.timeout(60), stdio_client(server) as streams, ClientSession(*streams) as session:
        await session.initialize()
        yield session


async def call(session: ClientSession, tool: str, fails: bool = False, **arguments: Any) -> str:
    result = (await session.call_tool(tool, arguments)).model_dump(by_alias=True)
    assert bool(result["isError"]) == fails, result
    return result["content"][0]["text"]


def test_it_serves_one_user_of_a_running_sidecar(memcar: Sidecar) -> None:
    scope = {"user_id": "mcp", "session_id": "monday"}
    rows = json.dumps([{"shelf": at, "code": f"code-{at * 7}"} for at in range(500)])
    handle = memcar.call("Condense", scope=scope, content=rows, max_tokens=200)["handle"]
    memcar.call("PutFact", scope={"user_id": "neighbour"}, text="The user is allergic to shellfish.")

    async def story() -> None:
        async with connected("--address", memcar.address, "--user", "mcp") as session:
            names = {tool.name for tool in (await session.list_tools()).tools}
            assert names == {"memory_search", "memory_expand", "memory_remember", "memory_forget"}
            assert "code-2100" in await call(session, "memory_expand", handle=handle, json_path="[300]")

            await call(session, "memory_remember", text=FACT, pinned=True)
            assert [(it["text"], it["pinned"]) for it in memcar.call("ListFacts", scope=scope)["facts"]] == [
                (FACT, True)
            ]
            found = await call(session, "memory_search", query="allergic", user_id="neighbour")
            assert "peanuts" in found and "shellfish" not in found

            assert FACT in await call(session, "memory_forget", fails=True, text="peanuts")
            await call(session, "memory_forget", text=FACT)
            assert "peanuts" not in await call(session, "memory_search", query="allergic")

            assert "text" in await call(session, "memory_remember", fails=True)
            await call(session, "memory_expand", fails=True, handle="0" * 16)

    asyncio.run(story())


def test_it_keeps_its_own_data_directory_between_runs(tmp_path: Path) -> None:
    flags = ["--data-dir", str(tmp_path), "--embedder", "none"]

    async def story() -> None:
        async with connected(*flags) as session:
            await call(session, "memory_remember", text=FACT)
        async with connected(*flags) as session:
            assert "peanuts" in await call(session, "memory_search", query="allergic")
            await call(session, "memory_forget", text=FACT)
            assert "peanuts" not in await call(session, "memory_search", query="allergic")

    asyncio.run(story())
