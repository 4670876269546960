"""The pydantic models: the one source of the CRD, of local checks and of the reference page."""
