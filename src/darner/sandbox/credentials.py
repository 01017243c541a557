"""Index credentials, which set-up needs and nothing after it may see."""

import mmap
import os
import re
from base64 import b64encode
from collections.abc import Iterable
from pathlib import Path
from urllib.parse import quote, unquote

_LOGIN = re.compile(r"://([^/\s:@]*)(?::([^/\s]*))?@")

# A shorter secret may be an ordinary word: blanking it everywhere would break installed code.
_DISTINCTIVE_LENGTH = 12
_SHORTEST_HIDDEN = 4


class Credentials:
    def __init__(self) -> None:
        self._secrets: set[bytes] = set()

    def add(self, secret: str, user: str = "") -> None:
        """Also covers the forms that tools write it in: in an address or a header."""
        if not secret:
            return
        self._secrets.update(map(os.fsencode, (secret, quote(secret, safe=""))))
        if user:
            self._secrets.add(b64encode(os.fsencode(f"{user}:{secret}")))

    def add_from_addresses(self, text: str) -> None:
        for user, password in _LOGIN.findall(text):
            # A token often stands where the user's name would.
            secret = password or user
            self.add(secret)
            self.add(unquote(secret), unquote(user))

    def hide(self, output: bytes) -> bytes:
        for secret in self._forms(_SHORTEST_HIDDEN):
            output = output.replace(secret, _blank(secret))
        return output

    def erase_from(self, files: Iterable[Path]) -> None:
        """Overwrites in place, at the same length, so that a binary file stays sound."""
        secrets = self._forms(_DISTINCTIVE_LENGTH)
        for path in files if secrets else ():
            with path.open("r+b") as file, mmap.mmap(file.fileno(), 0) as content:
                for secret in secrets:
                    start = 0
                    while (start := content.find(secret, start)) >= 0:
                        content[start : start + len(secret)] = _blank(secret)
                        start += len(secret)

    def _forms(self, shortest: int) -> list[bytes]:
        """The longest come first. A short secret is looked for only as an address's password."""
        forms = (one if len(one) >= shortest else b":%s@" % one for one in self._secrets)
        return sorted(forms, key=len, reverse=True)


def _blank(secret: bytes) -> bytes:
    """The marks around a password stay, so that an address is still an address."""
    if secret.startswith(b":") and secret.endswith(b"@"):
        return b":%s@" % (b"*" * (len(secret) - 2))
    return b"*" * len(secret)
