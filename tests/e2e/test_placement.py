"""GPUs, claims, and pods that the cluster will not run."""

import pytest

from tests.e2e.cluster import until
from tests.e2e.leagues import ready

pytestmark = pytest.mark.timeout(900)

MIG = "nvidia.com/mig-1g.10gb"


def test_a_learner_that_holds_a_mig_slice_and_cannot_use_it_says_so(league):
    league.apply(learners={"resources": {"limits": {MIG: 1}}}, actors={"replicas": 0})
    (learner,) = until(lambda: league.children("pods", "learner"), "the learner")
    assert learner["spec"]["containers"][0]["resources"]["requests"][MIG] == "1"
    if league.cluster.offers(MIG):
        # The image has the CPU build of torch, so even a real GPU is of no use to it.
        message = ready(league.await_phase("Failed"))["message"]
        assert "spec.learners.resources.limits: this learner asked for a GPU" in message
    else:
        league.await_status(lambda now: MIG in ready(now)["message"], "the scheduler")


def test_a_pod_waits_for_the_device_that_it_claims(league):
    claims = [{"name": "gpu", "resourceClaimName": "absent"}]
    learners = {"resources": {"claims": [{"name": "gpu"}]}}
    learners["podTemplate"] = {"spec": {"resourceClaims": claims}}
    league.apply(image="NO:such:image", learners=learners, actors={"replicas": 0})
    (learner,) = until(lambda: league.children("pods", "learner"), "the learner")
    assert learner["spec"]["containers"][0]["resources"]["claims"] == [{"name": "gpu"}]
    assert "nodeName" not in learner["spec"]


def test_quota_scheduler_and_kubelet_are_quoted(cluster, league):
    def await_words(reason, words):
        league.await_status(
            lambda now: ready(now)["reason"] == reason and words in ready(now)["message"], words
        )

    cluster.kubectl("create", "quota", "no-pods", "--hard=pods=0")
    try:
        until(lambda: cluster.get("quota", "no-pods")["status"], "the quota to be counted")
        league.apply(image="NO:such:image", coordinator={"resources": {"requests": {"cpu": 9999}}})
        await_words("RequestFailed", "exceeded quota: no-pods")
    finally:
        cluster.kubectl("delete", "quota", "no-pods")
    await_words("Unschedulable", "Insufficient cpu")
    league.edit(coordinator=None)
    await_words("ImagePullFailed", "NO:such:image")
    assert {"RequestFailed", "Unschedulable", "ImagePullFailed"} <= set(league.events())


def test_a_misspelt_pod_template_is_quoted(league):
    league.apply(coordinator={"podTemplate": {"spec": {"nodeselector": {}}}})
    message = ready(league.await_reason("RequestFailed"))["message"]
    assert 'unknown field "spec.nodeselector"' in message


def test_a_claim_grows_and_goes_with_its_league_unless_retained(league):
    league.apply(image="NO:such:image")
    until(lambda: [c for c in league.children("pvc") if c["status"]["phase"] == "Bound"], "a claim")
    league.edit(store={"retain": False, "volume": {"size": "2Ti"}})
    until(league.status, "the edit to be seen")
    assert league.children("pvc")[0]["spec"]["resources"]["requests"]["storage"] == "2Ti"
    league.delete()
    until(lambda: not league.children("pvc"), "the claim to go")
