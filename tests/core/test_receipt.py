import copy
import json
from base64 import b64decode, b64encode

import pytest
from cryptography.hazmat.primitives.serialization import load_pem_public_key
from securesystemslib.dsse import Envelope
from securesystemslib.signer import SSlibKey

from pactrun.core.errors import Damaged, UsageError
from pactrun.core.receipt import seal, unseal
from pactrun.settings.signing import SigningKey

PREDICATE = {"verdict": "CONFIRMED", "title": "café"}


@pytest.fixture
def key(tmp_path):
    return SigningKey(tmp_path)


@pytest.fixture
def envelope(key):
    return seal({"a.txt": "0" * 64}, PREDICATE, key.public.id, key.sign)


def test_a_receipt_opens_with_the_key_that_signed_it(key, envelope):
    assert unseal(json.loads(json.dumps(envelope)), key.public.verify) == PREDICATE


def test_securesystemslib_verifies_a_receipt_as_an_in_toto_statement(key, envelope):
    public = SSlibKey.from_crypto(load_pem_public_key(key.public.pem().encode()), keyid=key.public.id)
    theirs = Envelope.from_dict(copy.deepcopy(envelope))
    assert list(theirs.verify([public], 1)) == [key.public.id]
    statement = json.loads(theirs.payload)
    assert statement["_type"] == "https://in-toto.io/Statement/v1"
    assert statement["subject"] == [{"name": "a.txt", "digest": {"sha256": "0" * 64}}]


def test_an_altered_receipt_is_damaged(key, envelope):
    payload = b64encode(b64decode(envelope["payload"]).replace(b"CONFIRMED", b"CONTRADICTED")).decode()
    for change in ({"payload": payload}, {"payloadType": "text/plain"}, {"signatures": []}):
        with pytest.raises(Damaged, match="signature does not match"):
            unseal(envelope | change, key.public.verify)


def test_another_key_does_not_open_a_receipt(envelope, tmp_path_factory):
    with pytest.raises(Damaged):
        unseal(envelope, SigningKey(tmp_path_factory.mktemp("other")).public.verify)


@pytest.mark.parametrize("other", [None, [], {}, {"payloadType": "x", "payload": "!", "signatures": []}])
def test_other_json_is_not_an_envelope(key, other):
    with pytest.raises(UsageError, match="not a DSSE envelope"):
        unseal(other, key.public.verify)
