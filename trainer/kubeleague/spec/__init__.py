"""The pydantic models from which the CRDs, local validation and the reference pages all come."""
