"""Teaches a redactor the secrets that a repository holds, which its code may print."""

import re

from darner.policy.files.kinds import is_configuration, is_secret_file, is_vendored
from darner.records.tree import Tree, decode
from darner.redaction.redactor import Redactor

MAX_FILES = 100
MAX_BYTES = 2**16

_LIKELY = re.compile(r"(?i)conf|setting|secret|credential|key|pass|env|(?:^|/)\.|\.pem$")
_LAST_VALUE = re.compile(r"""([^\s=:"',]{8,200})["',=\s]*$""")


def learn_committed_secrets(tree: Tree, redactor: Redactor) -> None:
    """Reads secret files and configuration, those nearest the top first."""
    redactor.load()
    likely = [path for path in tree.paths if _LIKELY.search(path) and not is_vendored(path)]
    paths = [path for path in likely if is_secret_file(path) or is_configuration(path)]
    paths.sort(key=lambda path: (not is_secret_file(path), path.count("/")))
    for path, content in tree.read_many(paths[:MAX_FILES]):
        text = decode(content[:MAX_BYTES])
        redactor.source(text)
        if is_secret_file(path):
            ends = (_LAST_VALUE.search(line[-300:]) for line in text.splitlines())
            values = (found[1] for found in ends if found)
            redactor.learn(v for v in values if not (len(v) < 12 and v.isalpha() and v.islower()))
