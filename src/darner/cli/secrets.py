"""Hides secrets in what a command prints."""

import os

from darner.cli.folders import cache_folder
from darner.redaction.environment import secret_values
from darner.redaction.redactor import Redactor


def own_redactor() -> Redactor:
    """It also knows the secrets in darner's own environment."""
    return Redactor(secret_values(os.environ), cache=cache_folder())
