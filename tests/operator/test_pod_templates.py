import pytest

from tests.operator.world import World

SPOT = {"key": "spot", "operator": "Exists"}


def pod_with(template):
    world = World(learners={"gpus": 1, "podTemplate": template}).settle()
    return world.pods[world.pod_of("learner")]


def test_a_template_adds_to_a_pod_and_takes_nothing_from_it():
    ours = {
        "name": "kubeleague",
        "env": [{"name": "LEVEL", "value": "7"}, {"name": "USER", "value": "me"}],
        "volumeMounts": [{"name": "store", "mountPath": "/maps"}],
        "livenessProbe": {"failureThreshold": 60},
    }
    plain, pod = (
        pod_with({}),
        pod_with(
            {
                "metadata": {"labels": {"team": "rl"}},
                "spec": {
                    "tolerations": [SPOT],
                    "nodeSelector": {"pool": "gpu"},
                    "volumes": [{"name": "store", "emptyDir": {}}],
                    "containers": [{"name": "logs", "image": "logs:1"}, ours],
                },
            }
        ),
    )
    spec, (before,) = pod["spec"], plain["spec"]["containers"]
    container, sidecar = spec["containers"]
    assert pod["metadata"]["labels"] == plain["metadata"]["labels"] | {"team": "rl"}
    assert spec["tolerations"] == [*plain["spec"]["tolerations"], SPOT]
    assert spec["volumes"] == [*plain["spec"]["volumes"], {"name": "store", "emptyDir": {}}]
    assert (spec["nodeSelector"], sidecar["image"]) == ({"pool": "gpu"}, "logs:1")
    assert container["env"] == [*before["env"][:-1], *reversed(ours["env"])]
    assert container["volumeMounts"] == before["volumeMounts"] + ours["volumeMounts"]
    assert container["livenessProbe"] == before["livenessProbe"] | {"failureThreshold": 60}
    assert container["command"] == before["command"]


def test_a_volume_of_our_name_replaces_ours():
    volume = {"name": "kubeleague-tmp", "ephemeral": {}}
    assert pod_with({"spec": {"volumes": [volume]}})["spec"]["volumes"][0] == volume


@pytest.mark.parametrize(
    "containers", [7, {"name": []}, [7], [{"name": ["kubeleague"], "image": 7}]]
)
def test_what_is_no_pod_is_left_for_the_server_to_refuse(containers):
    assert str(containers).strip("[]") in str(pod_with({"spec": {"containers": containers}}))


@pytest.mark.parametrize(
    ("template", "path"),
    [
        ({"metadata": {"name": "mine"}}, "metadata.name"),
        ({"metadata": {"labels": {"kubeleague.dev/role": "learner"}}}, "metadata.labels"),
        ({"metadata": {"labels": {"reads.kubeleague.dev/other": "true"}}}, "metadata.labels"),
        ({"metadata": {"annotations": {"kubeleague.dev/digest": "x"}}}, "metadata.annotations"),
        ({"spec": {"containers": [{"name": "actor"}]}}, "spec.containers[0]: a sidecar needs"),
        ({"spec": {"restartPolicy": "Always"}}, "spec.restartPolicy"),
        ({"spec": {"containers": [{"name": "kubeleague", "image": "x"}]}}, "spec.containers[0]"),
    ],
)
def test_what_the_operator_goes_by_cannot_be_set(template, path):
    world = World(actors={"podTemplate": template}).settle()
    assert world.ready.message.startswith(f"spec.actors.podTemplate.{path}")
    assert world.created == []


def test_an_edit_replaces_the_pods_of_that_role_alone():
    world, edit = World().train(), {"podTemplate": {"spec": {"tolerations": [SPOT]}}}
    assert world.edit(actors=edit).train().live_pods == [
        "c4-actor-1-0-1",
        "c4-coordinator-1-0-0",
        "c4-learner-1-0-0",
    ]
    assert world.edit(coordinator=edit).train().status.epoch.number == 2
