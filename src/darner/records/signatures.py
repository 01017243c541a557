"""Checks the signature of a webhook from a forge, Sentry or Aikido."""

import hmac


def is_signed(body: bytes, signature: str, secret: str | None, prefix: str = "") -> bool:
    """By HMAC-SHA256, in hexadecimal after `prefix`. With no secret, nothing is."""
    if not secret:
        return False
    wanted = prefix + hmac.digest(secret.encode(errors="replace"), body, "sha256").hex()
    return hmac.compare_digest(signature.encode(errors="replace"), wanted.encode())
