"""An entry of the audit log in words. It is given as the API gives it."""

from typing import Any

Json = dict[str, Any]


def actor_words(entry: Json) -> str:
    kind = {"token": " (token)", "outsider": " (outside darner)"}.get(entry["actor_kind"], "")
    return f"{entry['actor_name']}{kind}"


def target_words(entry: Json) -> str:
    return str(entry["target"] or (entry["target_id"] or "")[:8])


def changes_of(entry: Json) -> list[tuple[str, str]]:
    """Each value's name, and what became of it."""
    sides = [side for side in (entry["before"], entry["after"]) if side is not None]
    return [
        (name, " → ".join(_value_words(side[name]) for side in sides))
        for name in (sides[0] if sides else ())
    ]


def _value_words(value: Any) -> str:
    if value in (None, "", []):
        return "none"
    if isinstance(value, list):
        return ", ".join(map(_value_words, value))
    if isinstance(value, dict):
        return f"({'; '.join(f'{name} {_value_words(one)}' for name, one in value.items())})"
    return str(value).lower() if isinstance(value, bool) else str(value)
