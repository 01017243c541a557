"""Takes SARIF 2.1.0 files."""
