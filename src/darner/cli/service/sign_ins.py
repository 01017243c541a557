"""Where the CLI finds a server's address and a token for it."""

import json
import os
import tempfile
from dataclasses import asdict, dataclass, field
from pathlib import Path

from darner.cli.folders import home_folder
from darner.records.problem import Problem

# `darner login` writes the first, and a server on this machine the second.
LOGIN_FILE = "login.json"
OWNER_FILE = "owner.json"


@dataclass(frozen=True)
class SignIn:
    url: str
    token: str = field(repr=False)


def checked_token(token: str) -> str:
    if not (token.isascii() and token.isprintable()):
        raise Problem("The token holds a character that no token has.", "Copy it again.")
    return token


def save_sign_in(file: Path, sign_in: SignIn) -> None:
    """Only this user can read it."""
    file.parent.mkdir(mode=0o700, parents=True, exist_ok=True)
    with tempfile.NamedTemporaryFile("w", dir=file.parent, delete=False) as new:
        json.dump(asdict(sign_in), new)
    Path(new.name).replace(file)


def read_sign_in(file: Path) -> SignIn | None:
    try:
        return SignIn(**json.loads(file.read_bytes()))
    except FileNotFoundError:
        return None
    except (OSError, ValueError, TypeError):
        raise Problem(f"{file} cannot be read.", "Delete it and run `darner login`.") from None


def find_sign_in() -> SignIn:
    """A saved token goes only to the address that it was saved with."""
    url = os.environ.get("DARNER_URL", "").strip().rstrip("/")
    token = os.environ.get("DARNER_TOKEN", "").strip()
    if url and token:
        return SignIn(url, token)
    for name in (LOGIN_FILE, OWNER_FILE):
        if (saved := read_sign_in(home_folder() / name)) and url in ("", saved.url):
            return SignIn(saved.url, token or saved.token)
    raise Problem(
        f"There is no sign-in for {url}." if url else "No darner server is known here.",
        "Start one with `darner serve`, run `darner login`, or set DARNER_URL and DARNER_TOKEN.",
    )
