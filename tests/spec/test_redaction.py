import pytest
from pydantic import ValidationError

from kubeleague.spec.redaction import without_secrets
from kubeleague.spec.sections.checkpoint import CheckpointSpec
from kubeleague.spec.sections.placement import StoreSpec


@pytest.mark.parametrize("url", ["s3://id:password@bucket/run", "az://bucket/run?sig=abc"])
@pytest.mark.parametrize(
    ("section", "field"),
    [(StoreSpec, "url"), (CheckpointSpec, "store"), (CheckpointSpec, "weights")],
)
def test_a_url_with_keys_in_it_is_refused(section, field, url):
    with pytest.raises(ValidationError, match="put the keys in a Secret"):
        section.model_validate({field: url})


def test_keys_are_taken_out_of_a_message_and_the_endpoint_stays(monkeypatch):
    monkeypatch.setenv("AWS_SECRET_ACCESS_KEY", "a-long-password")
    monkeypatch.setenv("AWS_ENDPOINT", "http://127.0.0.1:9000")
    message = without_secrets("http://127.0.0.1:9000 refused a-long-password")
    assert message == "http://127.0.0.1:9000 refused $AWS_SECRET_ACCESS_KEY"
