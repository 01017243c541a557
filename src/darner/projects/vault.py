"""Encrypts what darner must be able to read back: credentials and secret values."""

import hmac
import os
import tempfile
from pathlib import Path

from cryptography.fernet import Fernet, InvalidToken

from darner.records.problem import Problem


class Vault:
    def __init__(self, key: bytes) -> None:
        try:
            # openssl writes the standard alphabet, and Fernet reads only the one for URLs.
            self._fernet = Fernet(key.strip().replace(b"+", b"-").replace(b"/", b"_"))
        except ValueError:
            raise Problem(
                "The secret key is not 32 bytes in base64.",
                "Restore it, or for a new database make one with `openssl rand -base64 32`.",
            ) from None
        self._key = key.strip()

    def key_for(self, purpose: str) -> bytes:
        """A key to sign with, which is good for nothing else."""
        return hmac.digest(self._key, purpose.encode(), "sha256")

    def seal(self, text: str) -> str:
        return self._fernet.encrypt(text.encode(errors="surrogatepass")).decode()

    def open(self, sealed: str) -> str:
        try:
            return self._fernet.decrypt(sealed).decode(errors="surrogatepass")
        except InvalidToken:
            raise Problem(
                "The secret key is not the one that this database was written with.",
                "Put its key in secret.key or DARNER_SECRET_KEY: after a rotation the new one,"
                " and after a restore the backup's.",
            ) from None


def new_key() -> bytes:
    return Fernet.generate_key()


def key_in(file: Path) -> bytes:
    """Made on first use."""
    if not file.exists():
        save_key(file, new_key())
    return file.read_bytes()


def save_key(file: Path, key: bytes) -> None:
    """For this user's eyes only. It appears whole, and is on disk on return."""
    with tempfile.NamedTemporaryFile(dir=file.parent, prefix=".key-", delete=False) as new:
        new.write(key)
        new.flush()
        os.fsync(new.fileno())
    Path(new.name).replace(file)
    folder = os.open(file.parent, os.O_RDONLY)
    try:
        os.fsync(folder)
    finally:
        os.close(folder)
