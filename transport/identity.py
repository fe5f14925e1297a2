"""A machine's key, and the TLS contexts made from it.

A machine's id is the fingerprint of its certificate, so whoever knows an id has pinned the key. No authority, host
name or clock takes part in deciding who a peer is.
"""

import base64
import hashlib
import secrets
import ssl
from collections.abc import Iterable
from contextlib import suppress
from datetime import UTC, datetime
from pathlib import Path

from uberbot.core.stamps import MachineId

_CERTIFICATE_START = "-----BEGIN CERTIFICATE-----"


def fingerprint(certificate: bytes) -> MachineId:
    return base64.b32encode(hashlib.sha256(certificate).digest())[:26].decode().lower()


def new_identity() -> bytes:
    """An Ed25519 key and its self-signed certificate, as PEM."""
    # Imported here because only a first start needs it, and it is a sixth of a machine's memory.
    from cryptography import x509
    from cryptography.hazmat.primitives.asymmetric.ed25519 import Ed25519PrivateKey
    from cryptography.hazmat.primitives.serialization import Encoding, NoEncryption, PrivateFormat

    key = Ed25519PrivateKey.generate()
    # OpenSSL looks trusted certificates up by subject, so no two may share one.
    subject = x509.Name([x509.NameAttribute(x509.NameOID.COMMON_NAME, secrets.token_hex(16))])
    valid = datetime(1960, 1, 1, tzinfo=UTC), datetime(9999, 12, 31, tzinfo=UTC)
    certificate = (
        x509.CertificateBuilder(subject, subject, key.public_key(), x509.random_serial_number(), *valid)
        .add_extension(x509.BasicConstraints(ca=False, path_length=None), critical=True)
        .sign(key, None)
    )
    return key.private_bytes(Encoding.PEM, PrivateFormat.PKCS8, NoEncryption()) + certificate.public_bytes(Encoding.PEM)


def calling_context() -> ssl.SSLContext:
    """Presents no certificate, and accepts any: the caller compares fingerprints before it says a word."""
    context = ssl.SSLContext(ssl.PROTOCOL_TLS_CLIENT)
    context.minimum_version = ssl.TLSVersion.TLSv1_3
    context.check_hostname = False
    context.verify_mode = ssl.CERT_NONE
    return context


class Identity:
    def __init__(self, path: Path) -> None:
        self._path = path
        self.dialling = calling_context()
        self.dialling.load_cert_chain(path)
        self.certificate = _CERTIFICATE_START + path.read_text().partition(_CERTIFICATE_START)[2]
        self.id = fingerprint(ssl.PEM_cert_to_DER_cert(self.certificate))

    def listening(self, certificates: Iterable[str]) -> ssl.SSLContext:
        """Accepts these certificates, or none at all, which is how a machine comes to pair."""
        context = ssl.SSLContext(ssl.PROTOCOL_TLS_SERVER)
        context.minimum_version = ssl.TLSVersion.TLSv1_3
        context.verify_mode = ssl.CERT_OPTIONAL
        context.num_tickets = 0
        context.load_cert_chain(self._path)
        for certificate in certificates:
            with suppress(ssl.SSLError, TypeError, ValueError):  # One member's bad record must not lock out the rest.
                context.load_verify_locations(cadata=certificate)
        return context
