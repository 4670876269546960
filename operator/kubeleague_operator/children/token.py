"""The Secret with the token that Ray and the coordinator ask of their callers."""

import base64

from kubeleague_operator.children.owner import Owner
from kubeleague_operator.resources import Json

TOKEN_KEY = "token"


def build_secret(owner: Owner, token: str) -> Json:
    return {
        "apiVersion": "v1",
        "kind": "Secret",
        "metadata": owner.child_metadata(owner.secret_name),
        "immutable": True,
        "data": {TOKEN_KEY: base64.b64encode(token.encode()).decode()},
    }


def token_in(secret: Json) -> str:
    return base64.b64decode(secret["data"][TOKEN_KEY]).decode()
