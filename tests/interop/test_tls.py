"""TLS and mutual TLS, over gRPC, HTTP and the command line."""

import http.client
import socket
import ssl
import subprocess
from contextlib import closing
from datetime import UTC, datetime, timedelta
from ipaddress import ip_address
from pathlib import Path

import grpc
import pytest
from cryptography import x509
from cryptography.hazmat.primitives import hashes, serialization
from cryptography.hazmat.primitives.asymmetric import ec

from sidecar import BINARY, SERVICE, Sidecar, eventually, refused_start
from wire import bearer, channel_to, over_grpc, tokens_file

TOKEN = "a-token-that-goes-by-tls"


class Identity:
    """A certificate for loopback and its key, in one PEM file. With no issuer, it is an authority."""

    def __init__(self, path: Path, issuer: "Identity | None" = None, days_left: int = 1) -> None:
        self.path, self.key = path, ec.generate_private_key(ec.SECP256R1())
        self.name = x509.Name([x509.NameAttribute(x509.NameOID.COMMON_NAME, path.name)])
        signer, now = issuer or self, datetime.now(UTC)
        builder = (
            x509.CertificateBuilder(signer.name, self.name, self.key.public_key(), x509.random_serial_number())
            .not_valid_before(now - timedelta(days=9))
            .not_valid_after(now + timedelta(days=days_left))
            .add_extension(x509.BasicConstraints(ca=issuer is None, path_length=None), critical=True)
            .add_extension(x509.SubjectAlternativeName([x509.IPAddress(ip_address("127.0.0.1"))]), critical=False)
        )
        pem = serialization.Encoding.PEM
        self.certificate = builder.sign(signer.key, hashes.SHA256()).public_bytes(pem)
        self.key_pem = self.key.private_bytes(pem, serialization.PrivateFormat.PKCS8, serialization.NoEncryption())
        path.write_bytes(self.certificate + (self.key_pem if issuer else b""))


@pytest.fixture
def authority(tmp_path: Path) -> Identity:
    return Identity(tmp_path / "authority")


@pytest.fixture
def flags(tmp_path: Path, authority: Identity) -> list[str]:
    server = Identity(tmp_path / "server", authority)
    (tmp_path / "tls.crt").write_bytes(server.certificate)
    (tmp_path / "tls.key").write_bytes(server.key_pem)
    return ["--tls-cert", str(tmp_path / "tls.crt"), "--tls-key", str(tmp_path / "tls.key")]


def by_http(memcar: Sidecar, trusted: Identity, own: Identity | None = None, token: str | None = None) -> bool:
    context = ssl.SSLContext(ssl.PROTOCOL_TLS_CLIENT)
    context.load_verify_locations(trusted.path)
    if own:
        context.load_cert_chain(own.path)
    with closing(http.client.HTTPSConnection(memcar.address, context=context, timeout=60)) as connection:
        try:
            connection.request(
                "POST", f"{SERVICE}/GetStatus", "{}", {"content-type": "application/json"} | bearer(token)
            )
            return connection.getresponse().status == 200
        except (ssl.SSLError, ConnectionError):
            return False


def served(memcar: Sidecar, trusted: Identity, own: Identity | None = None, token: str | None = None) -> bool:
    """Whether a client is served, on which gRPC, HTTP and the command line must agree."""
    credentials = grpc.ssl_channel_credentials(trusted.certificate, own and own.key_pem, own and own.certificate)
    with channel_to(memcar.address, credentials) as channel:
        by_grpc = over_grpc(channel, "GetStatus", {}, bearer(token)).code == "OK"
    command = [BINARY, "search", "desk", "--address", memcar.address, "--server-ca", str(trusted.path)]
    command += (["--client-cert", str(own.path)] if own else []) + (["--token", token] if token else [])
    done = subprocess.run(command, capture_output=True, text=True, timeout=60)
    assert done.returncode == (0 if by_grpc else 1), done.stderr
    assert by_http(memcar, trusted, own, token) == by_grpc
    return by_grpc


def test_tls_serves_those_who_trust_it_and_follows_its_files(
    tmp_path: Path, authority: Identity, flags: list[str]
) -> None:
    next_authority = Identity(tmp_path / "next-authority")
    with Sidecar(tmp_path / "data", *flags) as memcar:
        host, port = memcar.address.split(":")
        # One that never begins its handshake holds up nobody.
        with socket.create_connection((host, int(port))):
            assert served(memcar, authority) and not served(memcar, next_authority)
        with channel_to(memcar.address) as plain:
            assert over_grpc(plain, "GetStatus", {}, {}).code == "UNAVAILABLE"
        with pytest.raises((http.client.HTTPException, ConnectionError)):
            memcar.call("GetStatus")
        assert memcar.admin("/readyz")[0] == 200

        renewed = Identity(tmp_path / "renewed", next_authority)
        (tmp_path / "tls.crt").write_bytes(renewed.certificate)
        eventually(lambda: memcar.logged("reloaded"))
        assert served(memcar, authority), "the old pair holds until the key has come too"
        (tmp_path / "tls.key").write_bytes(renewed.key_pem)
        eventually(lambda: by_http(memcar, next_authority))
        assert served(memcar, next_authority) and not served(memcar, authority)


def test_mutual_tls_takes_only_the_clients_of_its_authority(
    tmp_path: Path, authority: Identity, flags: list[str]
) -> None:
    ours, theirs = Identity(tmp_path / "ours"), Identity(tmp_path / "theirs")
    agent, stranger = Identity(tmp_path / "agent", ours), Identity(tmp_path / "stranger", theirs)
    with Sidecar(tmp_path / "data", *flags, "--tls-client-ca", str(ours.path)) as memcar:
        assert served(memcar, authority, agent)
        for refused in [None, stranger, Identity(tmp_path / "expired", ours, days_left=-1)]:
            assert not served(memcar, authority, refused)
        ours.path.write_bytes(theirs.certificate)
        eventually(lambda: by_http(memcar, authority, stranger))
        assert not served(memcar, authority, agent)


def test_with_tokens_too_a_client_needs_both(tmp_path: Path, authority: Identity, flags: list[str]) -> None:
    (tmp_path / "tokens.toml").write_text(tokens_file({TOKEN: ([""], "read")}))
    flags += ["--tls-client-ca", str(authority.path), "--tokens", str(tmp_path / "tokens.toml")]
    agent = Identity(tmp_path / "agent", authority)
    with Sidecar(tmp_path / "data", *flags) as memcar:
        assert served(memcar, authority, agent, TOKEN)
        assert not served(memcar, authority, agent) and not served(memcar, authority, None, TOKEN)


def test_files_that_cannot_work_stop_the_start(tmp_path: Path, authority: Identity, flags: list[str]) -> None:
    data, key = tmp_path / "data", tmp_path / "tls.key"
    assert "--tls-key" in refused_start(data, *flags[:2])
    assert "no PEM certificate" in refused_start(data, *flags, "--tls-client-ca", str(key))
    key.write_bytes(authority.key_pem)
    assert "do not work together" in refused_start(data, *flags)
    key.write_bytes(authority.certificate)
    assert "no PEM private key" in refused_start(data, *flags)


def test_tls_alone_is_no_authentication(tmp_path: Path, flags: list[str]) -> None:
    # The port is taken, so nothing can be exposed.
    with socket.create_server(("127.0.0.1", 0)) as taken:
        error = refused_start(tmp_path / "data", *flags, "--listen", f"0.0.0.0:{taken.getsockname()[1]}")
    assert "give --tokens or --tls-client-ca" in error
