"""The store, where a run is saved: numbered records and immutable files in a folder or a bucket."""
