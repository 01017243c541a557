"""Python imports this as it starts. Any version must be able to parse it."""

import sys

if sys.version_info >= (3, 8):
    __import__("darner_probe.startup").startup.start()
