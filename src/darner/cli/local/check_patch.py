"""`darner check patch`: what the rules say about a patch."""

from collections.abc import Iterator
from pathlib import Path
from typing import TYPE_CHECKING, Annotated

import typer

from darner.cli.folders import cache_folder
from darner.cli.inputs import read_input
from darner.cli.options import Json, Repo
from darner.cli.terminal.output import print_json, printable
from darner.records.holds import DEFAULT_MAX_FILES, DEFAULT_MAX_LINES

if TYPE_CHECKING:
    from darner.policy.patches.verdict import PatchVerdict
    from darner.policy.patches.weakening import Sign
    from darner.policy.wording.titles import Title

MAX_PATCH_MB = 20
NEEDS_A_PERSON = 1


def _globs(flag: str, text: str) -> typer.models.OptionInfo:
    option: typer.models.OptionInfo = typer.Option(flag, metavar="GLOB", help=f"{text} Repeatable.")
    return option


def check_patch(
    patch_file: Annotated[
        str, typer.Argument(metavar="PATCH", help="A unified diff against HEAD, or - for stdin.")
    ],
    repo: Repo = Path(),
    summary: Annotated[
        str | None, typer.Option("--title", metavar="SUMMARY", help="Write a title for this.")
    ] = None,
    public: Annotated[bool, typer.Option("--public", help="The repository isn't private.")] = False,
    human_review_paths: Annotated[
        list[str] | None, _globs("--human-review-path", "Hold a change to these paths.")
    ] = None,
    allowed_paths: Annotated[
        list[str] | None, _globs("--allowed-path", "Reject a change outside these paths.")
    ] = None,
    denied_paths: Annotated[
        list[str] | None, _globs("--denied-path", "Reject a change to these paths.")
    ] = None,
    max_files: Annotated[
        int, typer.Option(min=1, metavar="N", help="Most changed files.")
    ] = DEFAULT_MAX_FILES,
    max_lines: Annotated[
        int, typer.Option(min=1, metavar="N", help="Most added and removed lines.")
    ] = DEFAULT_MAX_LINES,
    allow_lock_files: Annotated[
        bool, typer.Option("--allow-lock-files", help="Accept a change to a lock file.")
    ] = False,
    as_json: Json = False,
) -> None:
    """Show whether a patch would be held or rejected, and why."""
    from concurrent.futures import ThreadPoolExecutor
    from dataclasses import replace

    from darner.redaction.redactor import Redactor

    diff = read_input(patch_file, MAX_PATCH_MB)
    redactor = Redactor(cache=cache_folder())
    # Loading the secret rules is the slowest step, so everything else happens meanwhile.
    with ThreadPoolExecutor(1) as pool:
        pool.submit(redactor.load)
        from darner.git.diffs import read_diff
        from darner.git.repository import Repository
        from darner.policy.patches.rules import PatchRules
        from darner.policy.patches.verdict import judge_patch
        from darner.policy.patches.weakening import weakening_signs
        from darner.policy.wording.titles import PublicIssue, fix_title

        rules = PatchRules(
            max_files=max_files,
            max_lines=max_lines,
            allowed_paths=tuple(allowed_paths or ()),
            denied_paths=tuple(denied_paths or ()),
            allow_lock_files=allow_lock_files,
            human_review_paths=tuple(human_review_paths or ()),
            public=public,
        )
        repository = Repository.containing(repo)
        commit = repository.head()
        patch, tree = read_diff(repository, commit, diff), repository.tree(commit)
        signs = weakening_signs(patch, tree)
        title, issue = None, PublicIssue() if public else None
        if summary is not None:
            title = fix_title(summary, patch, tree, redactor=redactor, public=issue)
        verdict = judge_patch(patch, tree, rules, redactor)
    is_held = bool(verdict.holds or (title and title.hold))
    signs = [replace(sign, text=redactor.source(sign.text)) for sign in signs]
    if as_json:
        print_json(_as_json(verdict, signs, title))
    else:
        for line in (_headline(verdict, is_held), *_details(verdict, signs, title)):
            print(printable(line).replace("\n", "\\n"))
    if verdict.skipped or verdict.violations or is_held:
        raise typer.Exit(NEEDS_A_PERSON)


def _as_json(verdict: "PatchVerdict", signs: "list[Sign]", title: "Title | None") -> object:
    from dataclasses import asdict

    return {
        "hold_reasons": [asdict(hold) for hold in verdict.holds],
        "violations": [asdict(violation) for violation in verdict.violations],
        "pull_request_skipped": verdict.skipped,
        "credential_lines": [line._asdict() for line in verdict.credential_lines],
        "personal_data_lines": [line._asdict() for line in verdict.personal_data_lines],
        "changed_tests": verdict.changed_tests,
        "needs_test": verdict.needs_test,
        "deletes_test_file": verdict.deletes_test_file,
        "weakening_signs": [asdict(sign) for sign in signs],
        "title": title and title.text,
        "title_hold": title and title.hold and asdict(title.hold),
    }


def _details(verdict: "PatchVerdict", signs: "list[Sign]", title: "Title | None") -> Iterator[str]:
    for what, lines in (
        ("possible_credential", verdict.credential_lines),
        ("possible_personal_data", verdict.personal_data_lines),
    ):
        if lines:
            yield from ("", what, *(f"  {path}:{line}" for path, line in lines))
    for violation in verdict.violations:
        yield from _reason(
            f"{violation.code} (violation)", violation.message, violation.code.remedy
        )
    for hold in (*verdict.holds, *([title.hold] if title and title.hold else [])):
        yield from _reason(f"{hold.code} (hold)", hold.question, hold.code.remedy)
    if verdict.skipped != "no_patch":
        yield from ("", "Tests", *(f"  {line}" for line in _about_tests(verdict, signs)))
    if title:
        yield from ("", "Title", f"  {title.text}")


def _headline(verdict: "PatchVerdict", is_held: bool) -> str:
    if verdict.skipped == "no_patch":
        return "The patch changes no file."
    if verdict.skipped or verdict.violations:
        return "Rejected: darner would open no pull request with this patch."
    if is_held:
        return "Held: a pull request could open, and a person would have to merge it."
    return "Clear: no rule holds or rejects this patch."


def _reason(heading: str, what: str, remedy: str) -> tuple[str, ...]:
    return "", heading, f"  {what}", f"  {remedy}"


def _about_tests(verdict: "PatchVerdict", signs: "list[Sign]") -> Iterator[str]:
    if verdict.changed_tests:
        yield f"Changes {', '.join(verdict.changed_tests)}."
    elif verdict.needs_test:
        yield "Changes tested code and no test: a fix would be asked for one."
    else:
        yield "Needs no test: it changes no code that the repository tests."
    if verdict.deletes_test_file:
        yield "Deletes a whole test file: a fix would be sent back."
    for sign in signs:
        yield f"{sign.kind} at {sign.path}:{sign.line}: {sign.text}"
