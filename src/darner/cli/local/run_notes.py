"""What a person should know about a run, beyond its result."""

from darner.git.history import uncommitted
from darner.git.repository import Repository
from darner.models.budget import Budget
from darner.records.event import MappedError
from darner.records.excerpts import some_of


def mapping_notes(repository: Repository, error: MappedError) -> list[str]:
    frames = [frame for link in error.frames for frame in link if frame]
    notes = [
        f"{frame.frame.file} is ambiguous: took {frame.path} over {some_of(frame.rivals)}."
        for frame in frames
        if frame.rivals
    ]
    if error.culprit.frame.code and not error.culprit.verified:
        notes.append(f"The line that failed is no longer in {error.culprit.path}.")
    if changed := uncommitted(repository, {frame.path for frame in frames}):
        notes.append(f"The run read HEAD, without your uncommitted changes to {some_of(changed)}.")
    return list(dict.fromkeys(notes))


def billing_notes(budget: Budget) -> list[str]:
    cost = budget.unconfirmed.cost_usd
    return [f"Calls with no answer may still be billed, at ${cost:.2f} at most."] if cost else []
