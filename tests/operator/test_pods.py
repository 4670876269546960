"""What the pods are told, and what they ask for."""

from dataclasses import replace

import pytest

from kubeleague.spec.wire.addresses import secret_prefix
from kubeleague.spec.wire.pods import SETTINGS_VARIABLE, PodSettings
from kubeleague.spec.wire.progress import ShardProgress
from tests.operator.world import World, progress


def container_of(world, role):
    return world.pods[world.pod_of(role)]["spec"]["containers"][0]


def settings_text(container):
    return next(entry["value"] for entry in container["env"] if entry["name"] == SETTINGS_VARIABLE)


def settings_of(container):
    return PodSettings.model_validate_json(settings_text(container))


def test_each_learning_player_has_a_learner_with_a_gpu():
    players = [{"name": "a"}, {"name": "bot", "scripted": "random"}, {"name": "B_"}]
    world = World(players=players, learners={"gpus": 1}).settle()
    containers = [pod["spec"]["containers"][0] for pod in world.pods.values()]
    assert [
        (settings_of(each).role, settings_of(each).index, each["resources"]["limits"])
        for each in containers
    ] == [
        ("coordinator", 0, {}),
        ("learner", 0, {"nvidia.com/gpu": "1"}),
        ("learner", 1, {"nvidia.com/gpu": "1"}),
        ("actor", 0, {}),
    ]


@pytest.mark.parametrize("role", ["learner", "actor"])
@pytest.mark.parametrize(
    ("section", "field"),
    [
        ({"gpus": 1}, "gpus"),
        ({"resources": {"limits": {"nvidia.com/gpu": 1}}}, "resources.limits"),
        ({"resources": {"limits": {"nvidia.com/mig-1g.10gb": "1"}}}, "resources.limits"),
        ({"resources": {"claims": [{"name": "gpu"}]}}, "resources.claims"),
        ({"resources": {"limits": {"nvidia.com/gpu": 0, "cpu": 1}}}, None),
    ],
)
def test_a_worker_is_told_that_it_holds_a_gpu_however_it_asked(role, section, field):
    world = World(**{f"{role}s": section}).settle()
    container = container_of(world, role)
    assert settings_of(container).gpu_request == field
    assert ("tolerations" in world.pods[world.pod_of(role)]["spec"]) == bool(field)
    assert container["resources"].get("claims") == section.get("resources", {}).get("claims")


def test_more_shards_add_pods_to_a_running_league_and_show_in_its_status():
    world = World(players=[{"name": "a"}, {"name": "b"}]).train()
    before, seconds = world.live_pods, {"learning": 3, "synchronizing": 1}
    shard = ShardProgress(name="pod", players=["a"], shard=1, device="cpu", seconds=seconds)
    world.edit(learners={"shards": 2}).train(progress(shards=[shard]))
    new = [name for name in world.live_pods if name not in before]
    assert (new, len(world.live_pods)) == (["c4-learner-1-2-1", "c4-learner-1-3-1"], 6)
    assert [(own.shard, own.synchronizing) for own in world.status.learners] == [(1, 0.25)]


def test_the_ids_can_be_left_to_the_platform():
    world = World()
    world.defaults = replace(world.defaults, sets_user_ids=False)
    for pod in world.settle().pods.values():
        context = pod["spec"]["securityContext"]
        assert context["runAsNonRoot"]
        assert not context.keys() & {"runAsUser", "runAsGroup", "fsGroup"}


def test_the_cpu_count_is_whole_and_comes_from_the_limit_or_else_the_request():
    world = World(
        learners={"resources": {"requests": {"cpu": 1}, "limits": {"cpu": "3500m"}}},
        actors={"resources": {"requests": {"cpu": 2.5}}},
    ).settle()
    roles = ("coordinator", "learner", "actor")
    assert [settings_of(container_of(world, role)).cpus for role in roles] == [1, 3, 2]


def test_a_default_request_gives_way_to_a_limit():
    world = World(actors={"resources": {"limits": {"memory": "700Mi"}}}).settle()
    assert container_of(world, "actor")["resources"] == {
        "requests": {"cpu": "250m"},
        "limits": {"memory": "700Mi"},
    }


def test_only_the_coordinator_mounts_the_store():
    world = World(store={"volume": {"claimName": "mine"}}).settle()
    claims = {
        name: volume["persistentVolumeClaim"]["claimName"]
        for name, pod in world.pods.items()
        for volume in pod["spec"]["volumes"]
        if "persistentVolumeClaim" in volume
    }
    assert claims == {world.pod_of("coordinator"): "mine"}
    assert settings_of(container_of(world, "coordinator")).store == "/store/c4"


def test_only_the_coordinator_has_the_keys_of_the_bucket():
    world = World(store={"url": "s3://b/c4", "secretName": "keys"}).settle()
    assert container_of(world, "coordinator")["envFrom"] == [{"secretRef": {"name": "keys"}}]
    assert "envFrom" not in container_of(world, "learner") | container_of(world, "actor")


def test_the_kubelet_expands_nothing_in_a_url():
    world = World(store={"url": "s3://b/$(AWS_SECRET_ACCESS_KEY)"}).settle()
    assert "s3://b/$$(AWS_SECRET_ACCESS_KEY)" in settings_text(container_of(world, "coordinator"))


def test_a_pod_holds_no_training_settings_and_no_api_token():
    for pod in World(game={"name": "openspiel:hex"}).settle().pods.values():
        assert "hex" not in str(pod)
        assert pod["spec"]["automountServiceAccountToken"] is False
        assert pod["spec"]["containers"][0]["securityContext"]["readOnlyRootFilesystem"]


def test_only_the_coordinator_gets_an_imported_players_secret_and_apart_from_the_stores():
    old = {"name": "old", "checkpoint": {"store": "s3://theirs", "secretName": "theirs"}}
    world = World(players=[{"name": "main"}, old], store={"url": "s3://b", "secretName": "ours"})
    assert container_of(world.settle(), "coordinator")["envFrom"] == [
        {"secretRef": {"name": "ours"}},
        {"prefix": secret_prefix("theirs"), "secretRef": {"name": "theirs"}},
    ]
    assert "envFrom" not in container_of(world, "actor")


def test_a_pod_gives_ray_what_it_needs_under_a_read_only_root():
    world = World().settle()
    pod = world.pods[world.pod_of("actor")]
    (container,) = pod["spec"]["containers"]
    variables = {own["name"]: own.get("value") or own["valueFrom"] for own in container["env"]}
    volumes = {volume["name"]: volume["emptyDir"] for volume in pod["spec"]["volumes"]}
    writable = {mount["mountPath"]: volumes[mount["name"]] for mount in container["volumeMounts"]}
    object_store = PodSettings.model_validate_json(variables["KUBELEAGUE_POD"]).object_store_bytes
    assert writable["/dev/shm"] == {"medium": "Memory", "sizeLimit": f"{object_store >> 19}Mi"}
    assert {"/tmp", variables["HOME"]} < writable.keys()
    assert (variables["USER"], container["command"][0]) == ("kubeleague", "python")
    assert variables["POD_IP"] == {"fieldRef": {"fieldPath": "status.podIP"}}
    assert pod["metadata"]["labels"]["sidecar.istio.io/inject"] == "false"


def test_the_service_is_headless_and_names_only_this_epochs_coordinator_ready_or_not():
    world = World().train().edit(image="other:1").train()
    service = world.others["Service"]["spec"]
    assert (service["clusterIP"], service["publishNotReadyAddresses"]) == ("None", True)
    assert service["selector"] == {
        "kubeleague.dev/league": "c4",
        "kubeleague.dev/role": "coordinator",
        "kubeleague.dev/epoch": "2",
    }


def test_only_the_learner_that_clones_gets_the_datas_volume_or_keys():
    players = [
        {"name": "a", "imitation": {"data": "games.npz", "claimName": "play"}},
        {"name": "b", "imitation": {"data": "s3://play/games.npz", "secretName": "keys"}},
    ]
    specs = [pod["spec"] for pod in World(players=players).settle().pods.values()]
    claim = {"claimName": "play", "readOnly": True}
    has_claim = [claim in [v.get("persistentVolumeClaim") for v in s["volumes"]] for s in specs]
    assert has_claim == [False, True, False, False]
    assert ["envFrom" in spec["containers"][0] for spec in specs] == [False, False, True, False]
