"""The CRDs' CEL rules refuse what the models refuse, and nothing else."""

import json
import random
import re

from kubeleague.errors import InputError
from kubeleague.spec.crds.cel_rules import RULES
from kubeleague.spec.loading.manifest import read_resource
from tests.release.test_docs import MANIFESTS
from tests.support.mistakes import MISTAKES


def refusals(cluster, manifests):
    """The server's words about each manifest that it refuses, by the manifest's number."""
    items = [own | {"metadata": {"name": f"m{number}"}} for number, own in enumerate(manifests)]
    text = json.dumps({"apiVersion": "v1", "kind": "List", "items": items})
    done = cluster.kubectl("create", "--dry-run=server", "-f", "-", stdin=text, check=False)
    found = re.findall(r'"m(\d+)" is invalid:(.*?)(?=^Error|\Z)', done.stderr, re.M | re.S)
    assert len(found) + len(done.stdout.splitlines()) == len(manifests), done.stderr
    return {int(number): words for number, words in found}


def is_valid(manifest):
    try:
        return bool(read_resource(manifest))
    except InputError:
        return False


def without_a_field(value, dice):
    """A copy that lacks one key or item, at any depth."""
    copy = type(value)(value)
    key = dice.choice([*copy] if isinstance(copy, dict) else range(len(copy)))
    if copy[key] and isinstance(copy[key], dict | list) and dice.random() < 0.7:
        copy[key] = without_a_field(copy[key], dice)
    else:
        del copy[key]
    return copy


def test_each_mistake_is_refused_and_each_rule_is_needed(cluster):
    refused = refusals(cluster, MISTAKES)
    assert [own for n, own in enumerate(MISTAKES) if n not in refused or is_valid(own)] == []
    words = "".join(refused.values())
    for rule in (rule for rules in RULES.values() for rule in rules):
        field, message = map(re.escape, (rule.get("fieldPath", ""), rule["message"]))
        assert re.search(f"{field}: Invalid value.*{message}", words), rule


def test_the_examples_and_valid_neighbours_of_the_mistakes_are_accepted(cluster):
    dice = random.Random(0)
    near = [own | {"spec": without_a_field(own["spec"], dice)} for own in MISTAKES * 12]
    valid = [*{json.dumps(own): own for own in near if is_valid(own)}.values()]
    assert len(valid) > 30
    valid += [read_resource(file).model_dump(mode="json", exclude_unset=True) for file in MANIFESTS]
    assert refusals(cluster, valid) == {}
