"""The location of a run's store, and the PersistentVolumeClaim that holds it."""

from kubernetes.utils.quantity import parse_quantity

from kubeleague.spec.base import GROUP
from kubeleague.spec.resources.status import Epoch, KnownStore
from kubeleague.spec.sections.placement import StoreSpec, VolumeSpec
from kubeleague_operator.children.owner import Owner
from kubeleague_operator.resources import Json

_MADE_FOR_ANNOTATION = f"{GROUP}/made-for"


def managed_volume(store: StoreSpec) -> VolumeSpec | None:
    """The volume that the operator must create. None for a bucket or the user's own claim."""
    volume = store.volume or VolumeSpec()
    return None if store.url or volume.claim_name else volume


def claim_name(owner: Owner, store: StoreSpec) -> str:
    return (store.volume and store.volume.claim_name) or owner.claim_name


def location_of(owner: Owner, store: StoreSpec) -> str:
    return store.url or f"the claim {claim_name(owner, store)}"


def known_store(owner: Owner, store: StoreSpec, epoch: Epoch | None) -> KnownStore | None:
    """The store that the run has already used at this location, and must find there again."""
    known = epoch.store if epoch else None
    return known if known and known.location == location_of(owner, store) else None


def build_claim(owner: Owner, volume: VolumeSpec, delete_with_owner: bool) -> Json:
    metadata = owner.child_metadata(owner.claim_name)
    metadata["annotations"] = {_MADE_FOR_ANNOTATION: owner.uid}
    if not delete_with_owner:
        del metadata["ownerReferences"]
    spec: Json = {
        "accessModes": ["ReadWriteOnce"],
        "resources": {"requests": {"storage": volume.size}},
    }
    if volume.storage_class_name:
        spec["storageClassName"] = volume.storage_class_name
    return {"apiVersion": "v1", "kind": "PersistentVolumeClaim", "metadata": metadata, "spec": spec}


def may_use_claim(owner: Owner, claim: Json) -> bool:
    """A resource may use its own claim, or one that an earlier resource of its name retained."""
    metadata = claim["metadata"]
    is_labelled = owner.labels().items() <= metadata.get("labels", {}).items()
    is_free = owner.owns(claim) or not metadata.get("ownerReferences")
    return is_labelled and is_free and "deletionTimestamp" not in metadata


def claim_patches(owner: Owner, claim: Json, size: str, delete_with_owner: bool) -> Json:
    """The claim's changed fields, by JSON pointer. A claim cannot shrink or change its class."""
    patches: Json = {}
    # A resource never takes ownership of a claim that an earlier one of its name retained.
    is_creator = claim["metadata"].get("annotations", {}).get(_MADE_FOR_ANNOTATION) == owner.uid
    if owner.owns(claim) and not delete_with_owner:
        patches["/metadata/ownerReferences"] = []
    elif is_creator and delete_with_owner and not owner.owns(claim):
        patches["/metadata/ownerReferences"] = [owner.reference]
    present = claim["spec"]["resources"]["requests"]["storage"]
    if parse_quantity(size) > parse_quantity(present):  # type: ignore[no-untyped-call]
        patches["/spec/resources/requests/storage"] = size
    return patches
