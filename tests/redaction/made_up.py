"""Credentials in providers' formats, assembled at run time so that none is committed."""

import base64
import random
import string


def jumble(length, alphabet=string.ascii_letters + string.digits, seed=1):
    return "".join(random.Random(f"{length} {seed}").choices(alphabet, k=length))


def _segment(content):
    return base64.urlsafe_b64encode(content).decode().rstrip("=")


KEYS = {
    "github": "gh" + "p_" + jumble(36),
    "anthropic": "sk-" + "ant-api03-" + jumble(93) + "AA",
    "openai": "sk-" + "proj-" + jumble(74) + "T3Blb" + "kFJ" + jumble(74, seed=2),
    "google": "AI" + "za" + jumble(35),
    "stripe": "sk_" + "live_" + jumble(24),
    "slack": "xo" + "xb-123456789012-1234567890123-" + jumble(24),
    "aws": "AK" + "IA" + jumble(16, string.ascii_uppercase + "234567"),
    "jwt": ".".join(
        [_segment(b'{"alg":"HS256","typ":"JWT"}'), _segment(b'{"sub":"1234567890"}'), jumble(43)]
    ),
}
KEY_LINES = [jumble(64, seed=line) for line in range(6)]
BEGIN, END = (f"-----{edge} RSA PRIVATE" + " KEY-----" for edge in ("BEGIN", "END"))
PRIVATE_KEY = "\n".join([BEGIN, *KEY_LINES, END])
