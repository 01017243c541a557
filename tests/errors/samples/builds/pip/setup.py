from pathlib import Path

Path("README.rst").read_text()
