"""The error that a person is meant to read."""


class Problem(Exception):
    """Bad input or a missing part: what is wrong, and the next step. Both are sentences."""

    def __init__(self, cause: str, remedy: str) -> None:
        super().__init__(cause, remedy)
        self.cause = cause
        self.remedy = remedy

    def __str__(self) -> str:
        return f"{self.cause} {self.remedy}"
