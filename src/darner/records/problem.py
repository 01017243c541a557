"""The ways that a command ends early."""


class Problem(Exception):
    """Bad input or a missing part: what is wrong, and the next step. Both are sentences."""

    exit_code = 2

    def __init__(self, cause: str, remedy: str) -> None:
        super().__init__(cause, remedy)
        self.cause = cause
        self.remedy = remedy

    def __str__(self) -> str:
        return f"{self.cause} {self.remedy}"


class Outage(Problem):
    """Another server gave no usable answer, and the same request may work later."""

    # The seconds that it asked darner to wait, if it named any.
    retry_after: float = 0


def wait_asked_by(failure: Exception) -> float:
    return failure.retry_after if isinstance(failure, Outage) else 0


class Interrupted(BaseException):
    """A signal ended the work, which has cleaned up after itself."""

    def __init__(self, signal_number: int) -> None:
        super().__init__(signal_number)
        self.exit_code = 128 + signal_number
