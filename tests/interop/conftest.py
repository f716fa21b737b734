from collections.abc import Iterator
from pathlib import Path

import pytest

pytest.register_assert_rewrite("agent_runs", "conversation")

from conversation import Conversation  # noqa: E402
from dialects import DIALECTS, Dialect  # noqa: E402
from postgres import Postgres, Replicas  # noqa: E402
from sidecar import Sidecar  # noqa: E402


def pytest_make_parametrize_id(val: object) -> str | None:
    return val.name if isinstance(val, Dialect) else None


@pytest.fixture(scope="session")
def memcar(tmp_path_factory: pytest.TempPathFactory) -> Iterator[Sidecar]:
    with Sidecar(tmp_path_factory.mktemp("data")) as sidecar:
        yield sidecar


@pytest.fixture(params=DIALECTS)
def dialect(request: pytest.FixtureRequest) -> Dialect:
    return request.param


@pytest.fixture
def chat(memcar: Sidecar, dialect: Dialect) -> Conversation:
    return Conversation(memcar, dialect)


@pytest.fixture(scope="session")
def postgres() -> Iterator[Postgres]:
    with Postgres() as server:
        yield server


@pytest.fixture
def replicas(postgres: Postgres, tmp_path: Path) -> Iterator[Replicas]:
    with Replicas(postgres.new_database(), tmp_path) as replicas:
        yield replicas
