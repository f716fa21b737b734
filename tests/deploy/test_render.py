"""What the charts render, and what they refuse to."""

import json
import tomllib

import pytest
import yaml

from charts import EVERYTHING, POSTGRES, ROOT, Charts, HelmError, Json, named, only, pod_of, workload

EPHEMERAL = {"store": {"mode": "ephemeral"}, "allow": {"memoryLoss": True}}


def test_the_charts_pass_lint(charts: Charts) -> None:
    assert "0 chart(s) failed" in charts.helm("lint", "--strict", "memcar-sidecar")
    for chart, values in [("memcar", {}), ("memcar", EVERYTHING), ("memcar", {"memcar": POSTGRES}), ("sample", {})]:
        assert "0 chart(s) failed" in charts.run("lint --strict", chart, values)


def test_the_charts_have_the_version_of_the_binary() -> None:
    version = tomllib.loads((ROOT / "Cargo.toml").read_text())["package"]["version"]
    for name in ["memcar", "memcar-sidecar"]:
        chart = yaml.safe_load((ROOT / "helm" / name / "Chart.yaml").read_text())
        assert chart["version"] == chart["appVersion"] == version


@pytest.mark.parametrize("chart", ["memcar", "sample"])
def test_memory_is_on_a_claim_by_default(charts: Charts, chart: str) -> None:
    pod = pod_of(workload(charts.render(chart, {})))["spec"]
    [sidecar] = pod["initContainers"]
    assert sidecar["restartPolicy"] == "Always"
    assert (
        named(sidecar["volumeMounts"])["memcar-data"]["mountPath"] == named(sidecar["env"])["MEMCAR_DATA_DIR"]["value"]
    )
    assert "persistentVolumeClaim" in named(pod["volumes"])["memcar-data"]


@pytest.mark.parametrize("chart", ["memcar", "sample"])
def test_the_shared_mode_is_a_deployment_of_any_size(charts: Charts, chart: str) -> None:
    objects = charts.render(chart, {"replicas": 100, "memcar": POSTGRES})
    assert sorted(item["kind"] for item in objects) == ["ConfigMap", "Deployment"]
    assert workload(objects)["spec"]["replicas"] == 100
    pod = pod_of(workload(objects))["spec"]
    url = named(pod["initContainers"][0]["env"])["MEMCAR_POSTGRES_URL"]
    assert url["valueFrom"] == {"secretKeyRef": {"name": "database", "key": "url"}}
    assert "emptyDir" in named(pod["volumes"])["memcar-data"]


@pytest.mark.parametrize(
    ("chart", "values", "reason"),
    [
        ("memcar", {"memcar": {"store": {"mode": "ephemeral"}}}, "erases all memory"),
        ("memcar", {"replicas": 2}, "its own memory"),
        ("memcar", {"replicas": 2, "memcar": EPHEMERAL}, "its own memory"),
        ("memcar", {"replicas": 2, "memcar": {"store": {"existingClaim": "mine"}}}, "cannot share one claim"),
        ("sample", {"replicas": 2, "memcar": {"allow": {"splitUsers": True}}}, "cannot share one claim"),
        ("sample", {"strategy": "RollingUpdate"}, "would never end"),
        ("memcar", {"memcar": {"store": {"mode": "postgres"}}}, "go together"),
        ("memcar", {"memcar": {"store": {"postgresUrl": {"secret": "database"}}}}, "go together"),
        ("memcar", {"memcar": {"env": [{"name": "MEMCAR_DATA_DIR", "value": "/tmp"}]}}, "may not set MEMCAR_DATA_DIR"),
        ("memcar", {"memcar": {"env": [{"name": "MEMCAR_LLM_API_KEY", "value": "plain"}]}}, "may not set"),
        ("memcar", {"memcar": {"api": {"expose": True}}}, "any pod read and delete"),
        ("memcar", {"memcar": {"api": {"tls": {"secret": "tls"}}}}, "takes only TLS"),
        ("memcar", {"memcar": {"api": {"tls": {"verifyClients": True}}}}, "needs memcar.api.tls.secret"),
        ("memcar", {"memcar": {"adminPort": 7411}}, "must differ"),
        ("memcar", {"memcar": {"policy": {"toml": "#", "configMap": "mine"}}}, "not both"),
        ("memcar", {"agent": {"port": 80}, "memcar": {"networkPolicy": {"enabled": True}}}, "would close agent.port"),
        ("memcar", {"agent": {"image": ""}}, "Set agent.image"),
        ("memcar", {"memcar": {"image": {"repository": ""}}}, "Set memcar.image.repository"),
        ("memcar", {"replicaCount": 2}, "(?s)schema.*replicaCount"),
        ("sample", {"memcar": {"store": {"sise": "1Gi"}}}, "(?s)schema.*sise"),
        ("sample", {"memcar": {"allow": {"memoryLoss": "false"}}}, "(?s)schema.*memoryLoss"),
    ],
)
def test_harmful_values_fail_with_the_reason(charts: Charts, chart: str, values: Json, reason: str) -> None:
    with pytest.raises(HelmError, match=reason):
        charts.render(chart, values)


def test_loss_and_splitting_can_be_asked_for_by_name(charts: Charts) -> None:
    pod = pod_of(workload(charts.render("memcar", {"memcar": EPHEMERAL})))
    assert "emptyDir" in named(pod["spec"]["volumes"])["memcar-data"]
    split = charts.render("memcar", {"replicas": 3, "memcar": {"allow": {"splitUsers": True}}})
    assert only(split, "StatefulSet")["spec"]["replicas"] == 3


def test_the_monitor_and_the_policy_select_the_pod(charts: Charts) -> None:
    objects = charts.render("sample", {"memcar": {"podMonitor": {"enabled": True}, "networkPolicy": {"enabled": True}}})
    pod, monitor, policy = pod_of(workload(objects)), only(objects, "PodMonitor"), only(objects, "NetworkPolicy")
    for selector in [monitor["spec"]["selector"], policy["spec"]["podSelector"]]:
        assert selector["matchLabels"] and selector["matchLabels"].items() <= pod["metadata"]["labels"].items()
    assert monitor["spec"]["podMetricsEndpoints"][0]["port"] in named(pod["spec"]["initContainers"][0]["ports"])
    assert not policy["spec"]["ingress"], "with no peers named, nobody gets in"


def test_the_dashboard_reaches_its_config_map_whole(charts: Charts) -> None:
    objects = charts.render("memcar", {"dashboard": {"enabled": True}})
    [found] = [item for item in objects if "grafana_dashboard" in item["metadata"].get("labels", {})]
    assert json.loads(found["data"]["memcar.json"]) == json.loads((ROOT / "helm/memcar/dashboard.json").read_text())
