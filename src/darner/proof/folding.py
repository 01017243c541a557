"""Folds the frames of frameworks and runners out of a test's output."""

import re

_PYTHON = r'  File "(?!/work/)[^"\n]*", line \d+[^\n]*\n(?:    [^\n]*\n){0,8}'
_NODE = r"[ \t]++at [^\n]*(?:node_modules/|node:)[^\n]*\n"
_FRAME = re.compile(rf"^(?:{_PYTHON}|{_NODE})", re.MULTILINE)
_RUN = re.compile(rf"^(?>(?:{_PYTHON}|{_NODE}){{3,}})", re.MULTILINE)


def fold_library_frames(output: str) -> str:
    """Each run of them keeps its innermost frame, which may be the one that raised."""

    def fold(run: re.Match[str]) -> str:
        frames: list[str] = _FRAME.findall(run[0])
        mark = f"  [{len(frames) - 1} library frames]\n"
        return mark + frames[-1] if frames[0].startswith("  File") else frames[0] + mark

    return _RUN.sub(fold, output)
