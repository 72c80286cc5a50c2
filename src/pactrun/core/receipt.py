"""The signed form of a receipt: an in-toto Statement in a DSSE envelope."""

import json
from base64 import b64decode, b64encode
from collections.abc import Callable, Mapping
from typing import Any

from pactrun.core.errors import Damaged, UsageError

PAYLOAD_TYPE = "application/vnd.in-toto+json"
STATEMENT_TYPE = "https://in-toto.io/Statement/v1"
PREDICATE_TYPE = "urn:pactrun:receipt:v1"


def seal(
    subjects: Mapping[str, str], predicate: Mapping[str, Any], key_id: str, sign: Callable[[bytes], bytes]
) -> dict[str, Any]:
    """An envelope that attests `predicate` about `subjects`, which maps names to SHA-256 digests."""
    statement = {
        "_type": STATEMENT_TYPE,
        "subject": [{"name": name, "digest": {"sha256": value}} for name, value in subjects.items()],
        "predicateType": PREDICATE_TYPE,
        "predicate": predicate,
    }
    payload = json.dumps(statement, separators=(",", ":")).encode()
    return {
        "payloadType": PAYLOAD_TYPE,
        "payload": b64encode(payload).decode(),
        "signatures": [{"keyid": key_id, "sig": b64encode(sign(_signed_bytes(payload))).decode()}],
    }


def unseal(envelope: Any, verify: Callable[[bytes, bytes], bool]) -> dict[str, Any]:
    """The predicate inside `envelope`, once `verify(signature, message)` has accepted a signature."""
    try:
        payload_type = envelope["payloadType"]
        payload = b64decode(envelope["payload"], validate=True)
        signatures = [b64decode(signature["sig"], validate=True) for signature in envelope["signatures"]]
    except (KeyError, TypeError, ValueError):
        raise UsageError("This is not a DSSE envelope. Save one with: pact receipt JOB --json") from None
    if payload_type != PAYLOAD_TYPE or not any(verify(sig, _signed_bytes(payload)) for sig in signatures):
        raise Damaged("The signature does not match: the receipt was altered, or another key signed it.")
    statement = json.loads(payload)
    if statement.get("predicateType") != PREDICATE_TYPE:
        raise UsageError(
            f"The receipt is a {statement.get('predicateType')}, and this Pact reads {PREDICATE_TYPE}."
            " If a newer Pact wrote it, upgrade Pact."
        )
    return dict(statement["predicate"])


def _signed_bytes(payload: bytes) -> bytes:
    """DSSE's pre-authentication encoding."""
    return b"DSSEv1 %d %b %d %b" % (len(PAYLOAD_TYPE), PAYLOAD_TYPE.encode(), len(payload), payload)
