"""Who is served in clear. The requests are made in process, so nothing listens beyond loopback."""

import pytest
from starlette.testclient import TestClient

from tests.rigs.daemon import TOKEN, api_in_process, handcue

BEARER = {"Authorization": f"Bearer {TOKEN}"}
ROUTES = ("/health", "/blueprint.yaml", "/api/status", "/api/picture")


def client(api, scheme, address):
    return TestClient(api.app, f"{scheme}://pi.test:8484", client=(address, 1), follow_redirects=False)


@pytest.mark.parametrize(
    ("http", "scheme", "address", "codes"),
    [
        ({}, "http", "192.0.2.7", [503, 200, 403, 403]),
        ({}, "https", "192.0.2.7", [503, 200, 200, 404]),
        ({}, "http", "127.0.0.1", [503, 200, 200, 404]),
        ({}, "http", "::ffff:127.0.0.1", [503, 200, 200, 404]),
        ({"tls": False}, "http", "192.0.2.7", [503, 200, 200, 404]),
        ({"certificate": "own.pem"}, "http", "127.0.0.1", [503, 200, 403, 403]),
    ],
)
def test_beyond_loopback_only_health_and_the_blueprint_are_served_in_clear(tmp_path, http, scheme, address, codes):
    visitor = client(api_in_process(tmp_path, http={"host": "0.0.0.0"} | http), scheme, address)
    assert [visitor.get(route, headers=BEARER).status_code for route in ROUTES] == codes


def test_a_browser_is_sent_to_https_and_a_cookie_that_went_in_clear_is_no_use_there(tmp_path):
    api = api_in_process(tmp_path, http={"host": "0.0.0.0"})
    assert client(api, "http", "192.0.2.7").get("/").headers["location"] == "https://pi.test:8484/"
    plain, secure = client(api, "http", "127.0.0.1"), client(api, "https", "192.0.2.7")
    secure.cookies = plain.post("/api/login", headers=BEARER).cookies
    assert secure.get("/api/status").status_code == 401
    assert "Secure" in secure.get(f"/login?token={TOKEN}").headers["set-cookie"]
    assert secure.get("/api/status").status_code == 200


def test_link_prints_the_fingerprint_of_a_certificate_that_is_made_once_with_a_private_key(tmp_path):
    from cryptography import x509
    from cryptography.hazmat.primitives.hashes import SHA256

    (config := tmp_path / "config.yaml").write_text("http: {host: 0.0.0.0}\n")
    link, note = handcue("link", "--config", config).stdout.splitlines()
    certificate = x509.load_pem_x509_certificate((tmp_path / "https-certificate.pem").read_bytes())
    assert link.startswith("https://")
    assert note.endswith(certificate.fingerprint(SHA256()).hex(":").upper())
    assert (tmp_path / "https-key.pem").stat().st_mode & 0o777 == 0o600
    assert handcue("link", "--config", config).stdout.splitlines() == [link, note]
