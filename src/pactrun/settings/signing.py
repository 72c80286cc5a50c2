"""The user's Ed25519 key, which signs receipts. It is made on first use."""

from pathlib import Path

from cryptography.exceptions import InvalidSignature, UnsupportedAlgorithm
from cryptography.hazmat.primitives import serialization
from cryptography.hazmat.primitives.asymmetric.ed25519 import Ed25519PrivateKey, Ed25519PublicKey

from pactrun.core.digest import digest
from pactrun.core.errors import Damaged, UsageError
from pactrun.settings.files import read_text, write_once

KEY_FILE = "signing-key.pem"


class PublicKey:
    def __init__(self, key: Ed25519PublicKey) -> None:
        self._key = key
        self.id = digest(key.public_bytes_raw())

    @classmethod
    def read(cls, path: Path) -> "PublicKey":
        try:
            key = serialization.load_pem_public_key(read_text(path).encode())
        except (ValueError, UnsupportedAlgorithm):
            key = None
        if not isinstance(key, Ed25519PublicKey):
            raise UsageError(f"{path} is not an Ed25519 public key in PEM form. pact key prints one.")
        return cls(key)

    def pem(self) -> str:
        form = serialization.PublicFormat.SubjectPublicKeyInfo
        return self._key.public_bytes(serialization.Encoding.PEM, form).decode()

    def verify(self, signature: bytes, message: bytes) -> bool:
        try:
            self._key.verify(signature, message)
        except InvalidSignature:
            return False
        return True


class SigningKey:
    def __init__(self, source: Path | bytes) -> None:
        """The key in a home folder, or one given in PEM form, as an application gives its own."""
        pem = source if isinstance(source, bytes) else write_once(source / KEY_FILE, fresh_pem())
        try:
            key = serialization.load_pem_private_key(pem, password=None)
        except (ValueError, TypeError, UnsupportedAlgorithm):
            key = None
        if not isinstance(key, Ed25519PrivateKey):
            if isinstance(source, bytes):
                raise UsageError(
                    "The key is not an Ed25519 private key in PEM form."
                    " Make one with: openssl genpkey -algorithm ed25519"
                )
            raise Damaged(
                f"{source / KEY_FILE} is not an Ed25519 private key."
                " Restore it, or remove it to get a new one."
            )
        self.sign = key.sign
        self.public = PublicKey(key.public_key())


def fresh_pem() -> bytes:
    return Ed25519PrivateKey.generate().private_bytes(
        serialization.Encoding.PEM, serialization.PrivateFormat.PKCS8, serialization.NoEncryption()
    )
