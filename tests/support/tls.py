import ssl
import subprocess

from support import needs


def serve_over_tls(server, folder):
    """Before it starts. Returns the file of its certificate, which signs itself."""
    needs.program("openssl")
    key, certificate = folder / "tls.key", folder / "tls.crt"
    request = "req -x509 -nodes -newkey ec -pkeyopt ec_paramgen_curve:P-256 -subj /CN=test"
    names = ("-addext", "subjectAltName=IP:127.0.0.1")
    command = ["openssl", *request.split(), *names, "-keyout", key, "-out", certificate]
    subprocess.run(command, check=True, capture_output=True)
    context = ssl.SSLContext(ssl.PROTOCOL_TLS_SERVER)
    context.load_cert_chain(certificate, key)
    server.socket = context.wrap_socket(server.socket, server_side=True)
    return certificate
