"""Adding a registry's credentials to a step's requests, outside the sandbox.

The step's TLS ends here, under a certificate that only steps trust. So it uses the registry's real address,
and that is what lock files record.
"""

import os
import re
import ssl
import tempfile
from collections.abc import Mapping, Sequence
from datetime import UTC, datetime, timedelta
from pathlib import Path
from urllib.parse import unquote

from pactrun.core.loopback import literal
from pactrun.sandbox.address_tokens import Aliases
from pactrun.sandbox.registries import Registry

_READING = ("GET", "HEAD")
_BUNDLES = ("SSL_CERT_FILE", "REQUESTS_CA_BUNDLE", "PIP_CERT", "NODE_EXTRA_CA_CERTS", "CARGO_HTTP_CAINFO")
_ALSO_TOLD = ("CURL_CA_BUNDLE", "GIT_SSL_CAINFO", "npm_config_cafile")


class Logins:
    def __init__(self, registries: Sequence[Registry], aliases: Aliases, environ: Mapping[str, str]) -> None:
        self._registries = [
            each for each in registries if each.authorization or aliases.of.keys() & each.tokens
        ]
        self._aliases = aliases
        self.towards_step: ssl.SSLContext | None = None
        self.bundle = ""
        """What steps must trust: all that the user does, and this."""
        if hosts := sorted({each.host for each in self._registries if each.secure}):
            self.towards_registry = ssl.create_default_context()
            files = {ssl.get_default_verify_paths().cafile, *(environ.get(name) for name in _BUNDLES)}
            trusted = [path for path in files if path and os.path.isfile(path)]
            for path in trusted:
                self.towards_registry.load_verify_locations(path)
            known = self.towards_registry.get_ca_certs(binary_form=True)
            self.towards_step, authority = _certify(hosts)
            self.bundle = "".join([*map(ssl.DER_cert_to_PEM_cert, known), authority])

    def variables(self, bundle: str) -> dict[str, str]:
        return dict.fromkeys((*_BUNDLES, *_ALSO_TOLD), bundle) if self.bundle else {}

    def covers(self, host: str, port: int) -> bool:
        return any((each.host, each.port) == (host, port) for each in self._registries)

    def sign(self, host: str, port: int, secure: bool, method: str, target: str) -> tuple[str, str | None]:
        """The request's real target, and its Authorization header.

        Only downloads get credentials, so a step cannot publish as the user, or ask npm about their account.
        """
        path = unquote(target.partition("?")[0])
        is_odd = ".." in path.replace("\\", "/").replace(";", "/").split("/") or "%" in path
        is_download = method in _READING or (secure and (method, path[-16:]) == ("POST", "/git-upload-pack"))
        if not is_download or is_odd or "/-/npm/" in path or "/-/user/" in path:
            return target, None
        here = [
            each for each in self._registries if (each.host, each.port, each.secure) == (host, port, secure)
        ]
        for token, alias in self._aliases.of.items():
            if _is_its_place(token, real := target.replace(alias, token, 1), here):
                target = real
        path = unquote(target.partition("?")[0])
        matching = [each for each in here if each.authorization and f"{path}/".startswith(unquote(each.path))]
        return target, max(matching, key=lambda each: len(each.path)).authorization if matching else None

    def aliased(self, reply: str) -> str:
        """Part of a reply, for the step. An address that would not get its token back keeps it."""
        address = r"""(?:https?:\\?/\\?/([\w.-]+)(?::\d+)?([^\s"'<>]*?))?"""

        def alias(found: re.Match[str]) -> str:
            host, path, token = found.groups()
            here = [each for each in self._registries if each.host == host]
            stays = host and not _is_its_place(token, path.replace("\\", "") + token, here)
            return found[0] if stays else self._aliases.hide(found[0])

        return re.sub(f"{address}({'|'.join(self._aliases.of)})", alias, reply)


def _is_its_place(token: str, target: str, registries: Sequence[Registry]) -> bool:
    """Anywhere else, even at the same host, another customer's logs might show it."""
    starts = ("".join(each.path.partition(token)[:2]) for each in registries if token in each.tokens)
    return f"{target.partition('?')[0]}/".startswith(tuple(starts))


def _certify(hosts: Sequence[str]) -> tuple[ssl.SSLContext, str]:
    """A server's context for `hosts`, and its authority's certificate. The authority's key is forgotten."""
    from cryptography import x509
    from cryptography.hazmat.primitives import hashes, serialization
    from cryptography.hazmat.primitives.asymmetric import ec

    signer, key = (ec.generate_private_key(ec.SECP256R1()) for _ in range(2))
    issuer, now, pem = (
        x509.Name.from_rfc4514_string("CN=Pact sandbox"),
        datetime.now(UTC),
        serialization.Encoding.PEM,
    )

    def issue(name: x509.Name, owner: ec.EllipticCurvePrivateKey, *extensions: x509.ExtensionType) -> bytes:
        period = now - timedelta(days=1), now + timedelta(days=90)
        builder = x509.CertificateBuilder(
            issuer, name, owner.public_key(), x509.random_serial_number(), *period
        )
        own = x509.SubjectKeyIdentifier.from_public_key(owner.public_key())
        for each in (
            *extensions,
            own,
            x509.AuthorityKeyIdentifier.from_issuer_public_key(signer.public_key()),
        ):
            builder = builder.add_extension(each, critical=isinstance(each, x509.BasicConstraints))
        return builder.sign(signer, hashes.SHA256()).public_bytes(pem)

    signs_certificates = x509.KeyUsage(False, False, False, False, False, True, False, False, False)
    authority = issue(issuer, signer, x509.BasicConstraints(True, 0), signs_certificates)
    names = [x509.IPAddress(address) if (address := literal(host)) else x509.DNSName(host) for host in hosts]
    leaf = issue(x509.Name.from_rfc4514_string("CN=registry"), key, x509.SubjectAlternativeName(names))
    context = ssl.SSLContext(ssl.PROTOCOL_TLS_SERVER)
    with tempfile.TemporaryDirectory() as folder:
        private = key.private_bytes(pem, serialization.PrivateFormat.PKCS8, serialization.NoEncryption())
        (chain := Path(folder, "chain")).write_bytes(private + leaf)
        context.load_cert_chain(chain)
    return context, authority.decode()
