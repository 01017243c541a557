"""The globs that a team writes, such as `db/migrations/**`."""

from collections.abc import Sequence

from wcmatch import glob

from darner.records.problem import Problem

MAX_GLOBS = 50
MAX_GLOB_CHARACTERS = 200
_FLAGS = glob.GLOBSTAR | glob.DOTGLOB | glob.BRACE | glob.FORCEUNIX
_REMEDY = "Write each glob from the top of the repository, such as db/migrations/**."


def check_globs(globs: Sequence[str]) -> None:
    """Refuses globs that could never match, since a rule would then silently do nothing."""
    if len(globs) > MAX_GLOBS:
        raise Problem(f"A list has more than {MAX_GLOBS} globs.", "Use fewer, wider ones.")
    for pattern in globs:
        if not 0 < len(pattern.strip()) <= MAX_GLOB_CHARACTERS:
            raise Problem(f"A glob must have 1 to {MAX_GLOB_CHARACTERS} characters.", _REMEDY)
        if pattern.startswith("!") or "\\" in pattern or ".." in pattern.split("/"):
            raise Problem(f"The glob {pattern} uses `!`, `\\` or `..`.", _REMEDY)
        try:
            glob.translate(pattern, flags=_FLAGS)
        except Exception:  # wcmatch keeps the class of its limit error private.
            raise Problem(f"The braces in {pattern} list too many names.", _REMEDY) from None


def matching(pattern: str, paths: Sequence[str], *, ignore_case: bool = True) -> tuple[str, ...]:
    """The paths that a glob matches. A folder's plain name matches everything in it."""
    rooted = pattern.strip().removeprefix("./").lstrip("/")
    names_folder = rooted.endswith("/") or not rooted.rpartition("/")[2].count("*")
    patterns = [rooted, f"{rooted.rstrip('/')}/**"] if names_folder else [rooted]
    # Routes have brackets in their names, as in app/[id]/page.tsx.
    patterns += [each.replace("[", r"\[") for each in patterns if "[" in each]
    flags = _FLAGS | (glob.IGNORECASE if ignore_case else glob.CASE)
    return tuple(glob.globfilter(paths, patterns, flags=flags, limit=0))
