"""Measures the sidecar against the chart's request. `scripts/test-deploy -s -k small_load` prints the figures."""

import os
from concurrent.futures import ThreadPoolExecutor
from contextlib import closing
from pathlib import Path

from charts import Charts
from container import Pod, said, status_of

USERS, TURNS, AT_ONCE = 20, 20, 4


def mebibytes(process: Path, field: str) -> int:
    return int(status_of(process)[field][0]) // 1024


def cpu_seconds(process: Path) -> float:
    user, system = (process / "stat").read_text().split()[13:15]
    return (int(user) + int(system)) / os.sysconf("SC_CLK_TCK")


def converse(pod: Pod, user: int) -> None:
    scope = {"user_id": f"u{user}", "session_id": "s"}
    for turn in range(TURNS):
        order = f"{user}-{turn}"
        question = f"Where is order {order}? I need the chairs by Friday, and would rather not pay for a courier."
        pod.call("BuildPrompt", scope=scope, messages=[said(question)], max_prompt_tokens=2000)
        reply = (
            f"Order {order} left the depot this morning. It should reach you on Thursday between nine and noon, at no "
            "extra cost. If nobody is home, the driver will leave a card, and try once more on the next working day."
        )
        pod.call("AppendMessages", scope=scope, messages=[said(reply, "ROLE_ASSISTANT")])
    pod.call("WaitUntilIdle", scope=scope)


def test_a_small_load_fits_the_memory_request(charts: Charts) -> None:
    with closing(Pod(charts.render("memcar", {}))) as pod, pod.running() as process:
        pod.call("WaitUntilIdle", scope={"user_id": "nobody"})
        assert pod.call("GetStatus")["embedder_state"] == "EMBEDDER_STATE_READY"
        idle, start = mebibytes(process, "VmRSS"), cpu_seconds(process)
        with ThreadPoolExecutor(AT_ONCE) as pool:
            list(pool.map(lambda user: converse(pod, user), range(USERS)))
        peak, turn = mebibytes(process, "VmHWM"), (cpu_seconds(process) - start) / (USERS * TURNS)
        print(f"\nidle {idle} MiB, peak {peak} MiB; CPU: {start:.1f} s to start, {turn * 1000:.0f} ms a turn")
        assert peak < int(pod.sidecar["resources"]["requests"]["memory"].removesuffix("Mi"))
