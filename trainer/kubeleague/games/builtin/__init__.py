"""The games that come with KubeLeague."""
