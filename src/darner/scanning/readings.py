"""The two readings of a batch. The second starts afresh, and hears only what the first claims."""

from collections.abc import Callable, Sequence
from dataclasses import dataclass
from functools import partial
from typing import TypeVar

import msgspec

from darner.fixing.briefing.code import code_changed
from darner.fixing.briefing.mentions import function_at, mentions
from darner.fixing.conversation import Conversation, Line, NoAnswer
from darner.fixing.guidance import Guidance
from darner.fixing.lookups import Lookups
from darner.fixing.shelf import Selection, Shelf
from darner.fixing.wording import prompt_in
from darner.records.conversation import Tool
from darner.records.patch import Patch
from darner.scanning.claims import JUDGE, MAX_CLAIMS, REPORT, Claim, Claims, Verdict, Verdicts
from darner.scanning.passages import Batch

PATIENCE = 2
_RELATED_CHARACTERS = 4000

T = TypeVar("T")

_prompt = partial(prompt_in, "darner.scanning")


@dataclass(frozen=True)
class Reader:
    """Guidance comes from `base`, so that a change cannot excuse itself."""

    line: Line
    base: Shelf
    head: Shelf

    async def claims(self, batch: Batch) -> list[Claim]:
        def misplaced(answer: Claims) -> str:
            places = [f"{c.path}:{c.line}" for c in answer.findings if not c.is_about(batch)]
            return _prompt("misplaced", places=places) if places else ""

        talk = self._talk("scanner", REPORT, Guidance(self.base))
        opening = _prompt("change", guidance="", claims=(), **self._material(batch))
        return (await _answer(talk, opening, Claims, misplaced)).findings

    async def verdicts(self, batch: Batch, claims: Sequence[Claim]) -> list[Verdict | None]:
        """One for each claim, or None where it would give none."""

        def in_order(answer: Verdicts) -> list[Verdict | None]:
            given = {verdict.claim: verdict for verdict in answer.verdicts}
            return [given.get(number) for number in range(1, len(claims) + 1)]

        def incomplete(answer: Verdicts) -> str:
            return "" if all(in_order(answer)) else f"Judge again, all {len(claims)} claims."

        guidance, paths = Guidance(self.base), [claim.path for claim in claims]
        material = self._material([each for each in batch if each.change.path in paths])
        opening = _prompt("change", guidance=guidance.for_paths(paths), claims=claims, **material)
        talk = self._talk("confirmer", JUDGE, guidance)
        return in_order(await _answer(talk, opening, Verdicts, incomplete))

    def _talk(self, speaker: str, closing: Tool, guidance: Guidance) -> Conversation:
        instructions = _prompt(speaker, most=MAX_CLAIMS)
        lookups = Lookups(lambda: self.head, guidance)
        return Conversation(self.line, speaker, instructions, lookups.tools, closing, PATIENCE)

    def _material(self, batch: Batch) -> dict[str, str]:
        """With what the changed lines call and what calls them, which spares most look-ups."""
        diff = "\n".join(passage.text for passage in batch)
        patch = Patch.of(passage.change for passage in batch)
        shown = Selection(self.head, 0)
        for passage in batch:
            shown.chosen.setdefault(passage.change.path, set()).update(passage.shown)
        related = Selection(self.head, _RELATED_CHARACTERS)
        around = code_changed(self.head, patch, (), len(diff) + _RELATED_CHARACTERS)
        for path, numbers in around.chosen.items():
            seen = shown.chosen.get(path, set())
            for lines in (definition.lines for definition in self.head.outline(path)):
                if lines[0] in numbers and lines[-1] in numbers and seen.isdisjoint(lines):
                    related.add(path, numbers.intersection(lines))
        edited = (change for change in patch if change.before)
        names = (function_at(self.head, c.path, h.new.start + 1) for c in edited for h in c.hunks)
        return {"diff": diff, "related": str(related), "callers": mentions(shown, names)}


async def _answer(talk: Conversation, text: str, kind: type[T], objection: Callable[[T], str]) -> T:
    """A flawed answer is sent back once. The last one that had the right form is taken."""
    answer = None
    for _ in range(2):
        try:
            answer = msgspec.convert(await talk.ask(text), kind, strict=False)
            text = objection(answer)
        except msgspec.ValidationError as error:
            text = f"The arguments do not fit the tool: {error}. Call it again."
        if not text:
            break
    if answer is None:
        raise NoAnswer
    return answer
