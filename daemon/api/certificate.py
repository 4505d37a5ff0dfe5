"""The certificate for HTTPS: the user's own, or one that is made beside the config at first start."""

import hashlib
import re
import socket
import ssl
from contextlib import suppress
from datetime import UTC, datetime
from ipaddress import ip_address
from pathlib import Path

from daemon.api.login import page_host
from daemon.config.models import HttpSettings
from daemon.errors import UserError
from daemon.system.files import folder_lock, write_atomically

CERTIFICATE_FILE, KEY_FILE = "https-certificate.pem", "https-key.pem"
# A Pi may not know the date at first start, and Apple's devices refuse a long life to one issued after June 2019.
VALID = datetime(2019, 6, 1, tzinfo=UTC), datetime(2099, 12, 31, tzinfo=UTC)


def certificate_files(http: HttpSettings, folder: Path) -> tuple[Path, Path]:
    """The certificate and its key, which may not exist yet."""
    if http.certificate:
        return folder / http.certificate, folder / (http.key or http.certificate)
    return folder / CERTIFICATE_FILE, folder / KEY_FILE


def server_context(http: HttpSettings, folder: Path) -> ssl.SSLContext:
    context, (certificate, key) = ssl.SSLContext(ssl.PROTOCOL_TLS_SERVER), certificate_files(http, folder)
    try:
        if not http.certificate and not (certificate.exists() and key.exists()):
            _make(certificate, key, page_host(http))
        context.load_cert_chain(certificate, key, lambda: b"")
    except OSError as error:
        if http.certificate:
            raise UserError(f"cannot use http.certificate and http.key: {error.strerror}") from None
        advice = "delete it to get a new one, give http.certificate, or set 'http.tls: false' behind a proxy"
        raise UserError(f"cannot make or use {certificate}: {error.strerror}; {advice}") from None
    return context


def fingerprint(http: HttpSettings, folder: Path) -> str:
    """SHA-256, as browsers show it."""
    server_context(http, folder)
    text = certificate_files(http, folder)[0].read_text("ascii", "ignore")
    first = re.findall(f"(?s){ssl.PEM_HEADER}.*?{ssl.PEM_FOOTER}", text)[0]
    return hashlib.sha256(ssl.PEM_cert_to_DER_cert(first)).digest().hex(":").upper()


def _make(certificate: Path, key_file: Path, host: str) -> None:
    from cryptography import x509  # 10 MB that only the first start needs
    from cryptography.hazmat.primitives import hashes, serialization
    from cryptography.hazmat.primitives.asymmetric import ec

    machine, names = socket.gethostname(), list[x509.GeneralName]()
    for name in dict.fromkeys((host, machine, f"{machine}.local", "localhost", "127.0.0.1", "::1")):
        try:
            names.append(x509.IPAddress(ip_address(name)))
        except ValueError:
            with suppress(ValueError):  # a machine's name that is not ASCII
                names.append(x509.DNSName(name))
    key = ec.generate_private_key(ec.SECP256R1())
    subject = x509.Name([x509.NameAttribute(x509.NameOID.COMMON_NAME, "handcue")])
    signed = (
        x509.CertificateBuilder(subject, subject, key.public_key(), x509.random_serial_number())
        .not_valid_before(VALID[0])
        .not_valid_after(VALID[1])
        .add_extension(x509.SubjectAlternativeName(names), critical=False)
        .add_extension(x509.BasicConstraints(ca=False, path_length=None), critical=True)
        .add_extension(x509.ExtendedKeyUsage([x509.oid.ExtendedKeyUsageOID.SERVER_AUTH]), critical=False)
        .sign(key, hashes.SHA256())
    )
    pem = serialization.Encoding.PEM
    with folder_lock(certificate.parent):  # the daemon and `handcue link` may both be first
        if not (certificate.exists() and key_file.exists()):
            certificate.unlink(missing_ok=True)
            private = key.private_bytes(pem, serialization.PrivateFormat.PKCS8, serialization.NoEncryption())
            write_atomically(key_file, private)
            write_atomically(certificate, signed.public_bytes(pem))
