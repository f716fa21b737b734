"""What stays in memory under --cache-mib."""

from pathlib import Path

from counting_models import CountingModels
from sidecar import Sidecar, eventually

MIB = 1 << 20


def cached_bytes(memcar: Sidecar) -> float:
    lines = memcar.admin("/metrics")[1].splitlines()
    return next(float(line.split()[-1]) for line in lines if line.startswith("memcar_cache_size_bytes"))


def say(memcar: Sidecar, user: str, count: int) -> None:
    messages = [{"role": "ROLE_USER", "content": f"Parcel {number} of {user} has left."} for number in range(count)]
    memcar.call("AppendMessages", scope={"user_id": user, "session_id": "monday"}, messages=messages)


def test_a_user_larger_than_the_cache_stays_beside_it_until_others_have_filled_it(tmp_path: Path) -> None:
    with Sidecar(tmp_path, "--cache-mib", "1") as memcar:
        say(memcar, "large", 3_000)
        large = cached_bytes(memcar)
        assert large > 2 * MIB
        for number in range(5):
            say(memcar, f"small-{number}", 50)
            say(memcar, "large", 1)
        assert cached_bytes(memcar) > large + 5 * 50 * 700

        say(memcar, "as large", 3_000)
        eventually(lambda: cached_bytes(memcar) < 1.5 * large)
        for number in range(40):
            say(memcar, f"later-{number}", 50)
        eventually(lambda: cached_bytes(memcar) <= MIB)


def test_users_who_wait_for_a_slow_embedder_leave_memory_and_are_embedded_later(tmp_path: Path) -> None:
    users = [f"user-{number}" for number in range(160)]
    with CountingModels() as models, Sidecar(tmp_path, "--cache-mib", "1", "--embedder", models.url) as memcar:
        memcar.call("WaitUntilIdle", scope={"user_id": "nobody"})
        models.answering.clear()
        for user in users:
            say(memcar, user, 25)
        # All of them would take 4 MiB.
        assert cached_bytes(memcar) < 2 * MIB

        models.answering.set()
        eventually(lambda: {f"Parcel 0 of {user} has left." for user in users} <= set(models.embedded))
