"""A sidecar and a mock model server, with every SDK pointed at them."""

import os
import threading
from collections.abc import Iterator
from http.server import ThreadingHTTPServer
from pathlib import Path

import mock_model
import pytest
from sidecar import Sidecar

from memcar import Client

os.environ.update(OPENAI_AGENTS_DISABLE_TRACING="1", LANGSMITH_TRACING="false", LANGCHAIN_TRACING_V2="false")


@pytest.fixture(scope="session", autouse=True)
def model_server() -> Iterator[None]:
    with ThreadingHTTPServer(("127.0.0.1", 0), mock_model.Handler) as server:
        threading.Thread(target=server.serve_forever, daemon=True).start()
        url = f"http://127.0.0.1:{server.server_port}"
        os.environ.update(OPENAI_BASE_URL=f"{url}/v1", OPENAI_API_BASE=f"{url}/v1", OPENAI_API_KEY="none")
        os.environ.update(ANTHROPIC_BASE_URL=url, ANTHROPIC_API_URL=url, ANTHROPIC_API_KEY="none")
        yield
        server.shutdown()


@pytest.fixture(autouse=True)
def the_provider_accepts_every_request() -> Iterator[None]:
    mock_model.script.clear()
    mock_model.requests.clear()
    yield
    assert [request["problems"] for request in mock_model.requests if request["problems"]] == []


@pytest.fixture(scope="session")
def shared_sidecar(tmp_path_factory: pytest.TempPathFactory) -> Iterator[Sidecar]:
    with Sidecar(tmp_path_factory.mktemp("data")) as sidecar:
        os.environ["MEMCAR_ADDRESS"] = sidecar.address
        yield sidecar


@pytest.fixture
def client(shared_sidecar: Sidecar) -> Iterator[Client]:
    with Client() as client:
        yield client


@pytest.fixture
def user(request: pytest.FixtureRequest) -> str:
    return f"{Path(request.path).stem}/{request.node.name}"
