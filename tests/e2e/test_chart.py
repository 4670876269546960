import yaml

from tests.e2e.cluster import ROOT


def rendered(cluster, *options):
    text = cluster.helm("template", "kubeleague", ROOT / "charts/kubeleague", *options).stdout
    return {body["kind"]: body for body in yaml.load_all(text, yaml.CSafeLoader) if body}


def test_two_operators_never_overlap(cluster):
    spec = cluster.get("deployment", "kubeleague-operator")["spec"]
    assert (spec["replicas"], spec["strategy"]) == (1, {"type": "Recreate"})
    assert [own["name"] for own in spec["template"]["spec"]["containers"][0]["env"]] == ["POD_ID"]


def test_the_crds_and_the_network_policies_can_be_left_to_others(cluster):
    usual = rendered(cluster)
    bare = rendered(cluster, "--set", "crds.install=false,networkPolicies.enabled=false")
    assert usual.keys() - bare.keys() == {"CustomResourceDefinition"}
    assert ["networkpolicies" in str(own["ClusterRole"]) for own in (usual, bare)] == [True, False]
    assert "--no-network-policies" in str(bare["Deployment"])
