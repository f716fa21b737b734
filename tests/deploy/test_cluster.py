"""The charts on a real API server, in a namespace that enforces the restricted Pod Security Standard."""

from collections.abc import Iterator

import pytest

from charts import EVERYTHING, POSTGRES, Charts, HelmError, Json, named, pod_of
from cluster import Cluster

CORE, APPS = "/api/v1/namespaces/agents", "/apis/apps/v1/namespaces/agents"
INSTALL, UPGRADE = "install --namespace agents", "upgrade --namespace agents"


@pytest.fixture(scope="module")
def cluster(charts: Charts, tmp_path_factory: pytest.TempPathFactory) -> Iterator[Cluster]:
    with Cluster(tmp_path_factory.mktemp("cluster")).running(charts.kubeconfig) as cluster:
        labels = {"pod-security.kubernetes.io/enforce": "restricted"}
        cluster.call("/api/v1/namespaces", {"metadata": {"name": "agents", "labels": labels}})
        yield cluster


@pytest.mark.parametrize(
    ("release", "chart", "values", "kind"),
    [
        ("plain", "memcar", {}, "statefulsets"),
        ("full", "memcar", EVERYTHING, "statefulsets"),
        ("shared", "memcar", {"replicas": 5, "memcar": POSTGRES}, "deployments"),
        ("own", "sample", {}, "deployments"),
    ],
)
def test_it_installs_and_upgrades_and_its_pod_is_admitted(
    cluster: Cluster, charts: Charts, release: str, chart: str, values: Json, kind: str
) -> None:
    charts.run(f"{INSTALL} {release}", chart, values)
    before = pod_of(cluster.call(f"{APPS}/{kind}/{release}"))
    charts.run(f"{UPGRADE} {release} --set memcar.image.tag=next", chart, values)
    after = pod_of(cluster.call(f"{APPS}/{kind}/{release}"))
    assert named(after["spec"]["volumes"])["memcar-data"] == named(before["spec"]["volumes"])["memcar-data"]
    [sidecar] = cluster.call(f"{CORE}/pods", after)["spec"]["initContainers"]
    assert (sidecar["image"], sidecar["restartPolicy"]) == ("memcar:next", "Always")


def test_a_pod_that_breaks_the_standard_is_refused(cluster: Cluster, charts: Charts) -> None:
    charts.run(f"{INSTALL} lax", "memcar", {})
    pod = pod_of(cluster.call(f"{APPS}/statefulsets/lax"))
    del pod["spec"]["initContainers"][0]["securityContext"]["capabilities"]
    status, text = cluster.send(f"{CORE}/pods", pod)
    assert status == 403 and "violates PodSecurity" in text and "capabilities" in text


def test_an_upgrade_leaves_memory_behind_only_when_asked_to(cluster: Cluster, charts: Charts) -> None:
    charts.run(f"{INSTALL} moving", "memcar", {})
    for values in [POSTGRES, {"store": {"existingClaim": "other"}}]:
        with pytest.raises(HelmError, match="Memory is in a volume for each pod, and would not move"):
            charts.run(f"{UPGRADE} moving", "memcar", {"memcar": values})
    charts.run(f"{UPGRADE} moving", "memcar", {"memcar": {**POSTGRES, "allow": {"storeChange": True}}})
    assert cluster.send(f"{APPS}/deployments/moving")[0] == 200


def test_the_claim_outlives_its_release(cluster: Cluster, charts: Charts) -> None:
    charts.run(f"{INSTALL} gone", "sample", {})
    charts.helm("uninstall", "--namespace", "agents", "gone")
    assert cluster.send(f"{APPS}/deployments/gone")[0] == 404
    assert "deletionTimestamp" not in cluster.call(f"{CORE}/persistentvolumeclaims/gone-memcar")["metadata"]
