"""The Kubernetes operator. Nothing in this package is public."""
