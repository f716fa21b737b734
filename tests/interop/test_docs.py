"""The examples of the docs, run as they are written but for the address."""

import json
import os
import re
import subprocess
import sys
from collections.abc import Callable, Iterator
from pathlib import Path

import pytest

import rules
from sidecar import BINARY, ROOT, Sidecar

SAID = "Never book red-eye flights."
# Takes a page and words that only its example has, and returns what the example printed.
Run = Callable[[str, str], str]


@pytest.fixture
def run(tmp_path: Path) -> Iterator[Run]:
    (tmp_path / "bin").mkdir()
    (tmp_path / "bin/memcar").symlink_to(Path(BINARY).resolve())
    (tmp_path / "proto").symlink_to(ROOT / "proto")
    path = os.pathsep.join([str(tmp_path / "bin"), str(Path(sys.executable).parent), os.environ["PATH"]])

    def run(page: str, words: str) -> str:
        blocks = re.findall(r"^```(\w+)\n(.*?)^```", (ROOT / page).read_text(), re.MULTILINE | re.DOTALL)
        [(language, code)] = [block for block in blocks if re.search(rf"^{words}", block[1], re.MULTILINE)]
        command = [language, "-c", code.replace("127.0.0.1:7411", memcar.address)]
        environment = os.environ | {"PATH": path, "no_proxy": "127.0.0.1"}
        done = subprocess.run(command, cwd=tmp_path, env=environment, capture_output=True, text=True, timeout=60)
        assert done.returncode == 0, done.stderr
        return done.stdout

    with Sidecar(tmp_path / "data") as memcar:
        yield run


@pytest.mark.parametrize(("page", "tool"), [("README.md", "grpcurl"), ("README.md", "curl"), ("docs/http.md", "curl")])
def test_one_call_builds_a_prompt(run: Run, page: str, tool: str) -> None:
    messages = json.loads(run(page, tool))["messages"]
    assert (messages[0]["content"], messages[-1]["content"]) == ("You are a travel agent.", SAID)


def test_one_providers_messages_become_anothers_request(run: Run) -> None:
    body = json.loads(json.loads(run("docs/formats.md", "curl"))["provider_json"])
    assert rules.problems("anthropic", body) == []
    assert body["messages"][-1]["content"][-1]["text"] == SAID


def test_the_mcp_client_remembers_and_searches(run: Run) -> None:
    assert SAID in run("docs/mcp.md", "from mcp")


def test_bare_stubs_regenerate_a_reply(run: Run) -> None:
    run("docs/grpc.md", "python -m grpc_tools")
    prompt = run("docs/grpc.md", "import grpc")
    assert SAID in prompt and "Booked" not in prompt
