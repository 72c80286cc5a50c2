"""What an application's one key does: it signs receipts, and two keys that follow from it guard plans."""

import hmac
from base64 import urlsafe_b64encode
from typing import TypeVar

import msgspec
from cryptography.fernet import Fernet, InvalidToken

from pactrun.settings.signing import SigningKey

T = TypeVar("T")


class Keys:
    def __init__(self, pem: bytes) -> None:
        self.signing = SigningKey(pem)
        # Ed25519 is deterministic, and this message is never signed for anyone else.
        self._root = self.signing.sign(b"pactrun.apps root secret v1")
        self._fernet = Fernet(urlsafe_b64encode(self.tag("encryption", "")))

    def tag(self, purpose: str, value: object) -> bytes:
        """A hash that nobody without the key can compute, or use to test a guess at a secret."""
        # Another process must get the same bytes, though its sets come in another order.
        return hmac.digest(self._root, msgspec.json.encode([purpose, value], order="deterministic"), "sha256")

    def encrypt(self, value: object) -> str:
        return self._fernet.encrypt(msgspec.json.encode(value)).decode()

    def decrypt(self, ciphertext: str | None, kind: type[T]) -> T | None:
        """None if it was dropped, altered, or encrypted with another key."""
        try:
            return msgspec.json.decode(self._fernet.decrypt(ciphertext or ""), type=kind)
        except InvalidToken:
            return None
