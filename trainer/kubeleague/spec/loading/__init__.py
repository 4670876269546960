"""Reads manifests: YAML, `--set` overrides, size limits and validation errors."""
