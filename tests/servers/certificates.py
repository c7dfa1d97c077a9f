"""A self-signed certificate for the loopback address."""

from tests.servers.process import HOST, run


def make_certificate(folder):
    """Returns one file that holds both the certificate and its key."""
    path = folder / "certificate.pem"
    key = ["-newkey", "ec", "-pkeyopt", "ec_paramgen_curve:P-256", "-nodes", "-keyout", "-"]
    path.write_text(run(["openssl", "req", "-x509", *key, "-subj", "/CN=test", "-addext", f"subjectAltName=IP:{HOST}"]))
    return path
