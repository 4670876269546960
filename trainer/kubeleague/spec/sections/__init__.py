"""The sections that the resources' manifests are made of."""
