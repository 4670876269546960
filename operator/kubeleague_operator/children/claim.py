"""The claim that holds a store."""

from kubernetes.utils.quantity import parse_quantity

from kubeleague.spec.placement import StoreSpec, VolumeSpec
from kubeleague_operator.children.owner import Owner
from kubeleague_operator.resources import Json


def managed_volume(store: StoreSpec) -> VolumeSpec | None:
    """None for a bucket, or for a claim that the user made."""
    volume = store.volume or VolumeSpec()
    return None if store.url or volume.claim_name else volume


def build_claim(owner: Owner, volume: VolumeSpec, retain: bool) -> Json:
    metadata = owner.child_metadata(owner.claim_name)
    if retain:
        del metadata["ownerReferences"]
    spec: Json = {
        "accessModes": ["ReadWriteOnce"],
        "resources": {"requests": {"storage": volume.size}},
    }
    if volume.storage_class_name:
        spec["storageClassName"] = volume.storage_class_name
    return {"apiVersion": "v1", "kind": "PersistentVolumeClaim", "metadata": metadata, "spec": spec}


def may_use_claim(owner: Owner, claim: Json) -> bool:
    """A claim that an earlier resource of this name retained passes on to this one."""
    metadata = claim["metadata"]
    is_labelled = owner.labels().items() <= metadata.get("labels", {}).items()
    is_free = owner.owns(claim) or not metadata.get("ownerReferences")
    return is_labelled and is_free and "deletionTimestamp" not in metadata


def claim_changes(owner: Owner, claim: Json, size: str, retain: bool) -> Json:
    """New values by JSON pointer. A claim cannot shrink, nor change its class."""
    changes: Json = {}
    if owner.owns(claim) == retain:
        changes["/metadata/ownerReferences"] = [] if retain else [owner.reference]
    present = claim["spec"]["resources"]["requests"]["storage"]
    if parse_quantity(size) > parse_quantity(present):  # type: ignore[no-untyped-call]
        changes["/spec/resources/requests/storage"] = size
    return changes
