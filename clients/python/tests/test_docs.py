"""The manual's examples run as they are printed."""

import json
import re
from pathlib import Path

import mock_model
import pytest

from memcar import Client

DOCS = Path(__file__).parents[3] / "docs"


@pytest.mark.parametrize("page", ["python.md", "langchain.md", "openai-agents.md"])
def test_the_examples_run_and_remember(page: str, client: Client) -> None:
    client.forget_user(scope={"user_id": "ana"})
    examples = re.findall(r"```python\n(.*?)```", (DOCS / page).read_text(), re.DOTALL)
    exec("\n".join(examples), {"__name__": "example"})
    prompts = [json.dumps(request["body"]) for request in mock_model.requests]
    assert any("What should I cook" in prompt and "peanuts" in prompt for prompt in prompts)
