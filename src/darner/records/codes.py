"""Each code is defined once, with its message and remedy."""

from enum import StrEnum
from typing import Self


class Code(StrEnum):
    """A stable name for scripts, with words for people."""

    message: str
    remedy: str

    def __new__(cls, value: str, message: str = "", remedy: str = "") -> Self:
        code = str.__new__(cls, value)
        code._value_ = value
        code.message = message
        code.remedy = remedy
        return code
