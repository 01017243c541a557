"""The files that always hold a fix with `sensitive_path`."""

import re
from collections.abc import Callable
from itertools import pairwise

from darner.policy.files.kinds import (
    AGENT_FILES,
    CI_FILES,
    GIT_HOOKS,
    changes_dependencies,
    is_configuration,
    is_dependency_file,
    is_documentation,
    is_secret_file,
    is_vendored,
)
from darner.policy.files.paths import PathSet
from darner.policy.files.tests import is_test, is_test_support
from darner.policy.files.web_routes import is_next_middleware
from darner.records.patch import Change
from darner.records.tree import Tree
from darner.redaction.names import words

CONFIGURATION = "configuration"

# Words of a path, or two in a row written as one. Go and Python also run words together, as in
# `authservice`, so some match as a part. `authors.py` and `tokenizer.py` have none.
_ACCESS_WORDS = re.compile(
    r"""
      o?auth(?!or)\w* | \w*auth | (un)?authori[sz]\w* | unauthenticated | jwt\w* | jwks
    | oidc | openid | saml | sso | ldap | passport | login | logout | signin | signout | signup
    | csrf | xsrf | mfa | otp | totp | webauthn | passkeys? | passwords? | passwd | sessions?
    | permissions? | roles? | rbac | acls? | iam | security | accesscontrol
    | (access|refresh|api)?tokens? | apikeys?
    """,
    re.VERBOSE,
)
_CRYPTOGRAPHY_WORDS = re.compile(
    r"""
      secrets? | credentials? | [bs]?crypt | crypto(graphy|utils?)? | (en|de)crypt\w* | ciphers?
    | hmac | signing | keyring | keystore | keychain | keypair | privatekey | publickey
    | kms | vault | certs? | certificates? | tls | ssl
    """,
    re.VERBOSE,
)
_KEY_FILES = PathSet(
    "*.crt *.cer *.der *.csr *.crl *.p7b *.pub *.asc *.jwk authorized_keys known_hosts .env*",
    folders="keys",
)
# Often plain code, so they still need a test, and are held all the same.
_MAYBE_SETTINGS = PathSet(
    "config.* configuration.* docker-entrypoint.* *_settings.py settings_*.py", folders="config"
)


def sensitive_kind(change: Change, tree: Tree) -> str | None:
    """What makes this file sensitive, as a phrase."""
    return next((kind for kind, applies in _RULES.items() if applies(change, tree)), None)


def _controls_access(change: Change, tree: Tree) -> bool:
    return _is_named(change.path, _ACCESS_WORDS, tree) or is_next_middleware(change.path, tree)


def _holds_keys(change: Change, tree: Tree) -> bool:
    path = change.path
    return is_secret_file(path) or path in _KEY_FILES or _is_named(path, _CRYPTOGRAPHY_WORDS, tree)


def _configures(change: Change, tree: Tree) -> bool:
    path = change.path
    if path in _MAYBE_SETTINGS and not _only_describes(path, tree):
        return True
    return is_configuration(path) and not is_test(path, tree)


def _is_named(path: str, vocabulary: re.Pattern[str], tree: Tree) -> bool:
    single = words(path)
    named = (*single, *(first + second for first, second in pairwise(single)))
    return any(map(vocabulary.fullmatch, named)) and not _only_describes(path, tree)


def _only_describes(path: str, tree: Tree) -> bool:
    """A page or a test about logging in is not the code that does it."""
    if is_documentation(path) and not path.endswith(".txt"):
        return True
    return is_dependency_file(path) or is_test(path, tree) or is_test_support(path, tree)


_RULES: dict[str, Callable[[Change, Tree], bool]] = {
    "CI configuration": lambda change, _: change.path in CI_FILES,
    "a coding agent's instructions or settings": lambda change, _: change.path in AGENT_FILES,
    "Git hook configuration": lambda change, _: change.path in GIT_HOOKS,
    "what gets installed": lambda change, _: changes_dependencies(change),
    "a vendored dependency": lambda change, _: is_vendored(change.path),
    "secrets, keys, certificates or cryptography": _holds_keys,
    "authentication or authorization code": _controls_access,
    CONFIGURATION: _configures,
}
