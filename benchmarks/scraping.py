"""Reads a run's metrics."""

import urllib3
from prometheus_client.parser import text_string_to_metric_families


def metrics_at(url):
    """One value for each name. Empty while nobody serves them."""
    return {sample.name: sample.value for sample in samples_at(url)}


def samples_at(url):
    try:
        response = urllib3.request("GET", f"{url}/metrics", retries=False)
    except urllib3.exceptions.HTTPError:
        return []
    families = text_string_to_metric_families(
        response.data.decode() if response.status == 200 else ""
    )
    return [sample for family in families for sample in family.samples]
