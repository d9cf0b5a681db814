import ssl

from openprogram.worker import certificates
from support.model import Model
from support.tls import serve_over_tls


def test_a_servers_certificate_is_checked_against_each_sessions_ca(world, tmp_path):
    certificate = serve_over_tls(server := Model(), tmp_path)
    world.env["OPENAI_BASE_URL"] = server.url.replace("http:", "https:")
    with server:
        assert "SSL_CERT_FILE can name your CA" in world.run("-p", "hi").stderr
        assert not server.keys_seen
        assert world.run("-p", "hi", env={"SSL_CERT_FILE": str(certificate)}).returncode == 0


def test_the_systems_cas_are_there_after_the_workers_imports(tmp_path, monkeypatch):
    monkeypatch.setenv("SSL_CERT_FILE", str(serve_over_tls(server := Model(), tmp_path)))
    server.server_close()
    with certificates.read_in_the_background():
        during = ssl.create_default_context()
    after = ssl.create_default_context()
    assert during.get_ca_certs() == after.get_ca_certs() != []
