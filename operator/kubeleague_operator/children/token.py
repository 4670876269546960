"""The Secret with the token that Ray and the coordinator require from their callers."""

import base64

from kubeleague.spec.wire.addresses import READ_TOKEN_KEY
from kubeleague.spec.wire.pods import read_token
from kubeleague_operator.children.owner import Owner
from kubeleague_operator.resources import Json

TOKEN_KEY = "token"


def build_secret(owner: Owner, token: str) -> Json:
    tokens = {TOKEN_KEY: token, READ_TOKEN_KEY: read_token(token)}
    return {
        "apiVersion": "v1",
        "kind": "Secret",
        "metadata": owner.child_metadata(owner.secret_name),
        "immutable": True,
        "data": {key: base64.b64encode(value.encode()).decode() for key, value in tokens.items()},
    }


def decode_token(secret: Json) -> str:
    return base64.b64decode(secret["data"][TOKEN_KEY]).decode()
