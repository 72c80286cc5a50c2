"""Content addresses."""

import hashlib
from typing import Any


def digest(data: bytes) -> str:
    return hashlib.sha256(data).hexdigest()


def canonical_digest(document: Any) -> str:
    """The SHA-256 of a JSON document in RFC 8785 form, which any language can reproduce."""
    import rfc8785

    return digest(rfc8785.dumps(document))
