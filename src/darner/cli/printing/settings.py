"""A project's settings and state, in words."""

from darner.cli.printing.merge_schedule import freeze_words, windows_words
from darner.cli.terminal.output import Json, say
from darner.cli.terminal.tables import minute, print_fields
from darner.records.consent import WHAT_IT_DOES

_AUTONOMY = {
    "diagnose_only": "diagnose, and write no fix",
    "open_pr": "open fix pull requests",
    "merge": "open fix pull requests, and merge them",
}
_PARTS = {"model": "Model", "sandbox": "Sandbox", "source_maps": "Source maps"}


def availability(capabilities: dict[str, Json]) -> dict[str, bool]:
    names = {"available": "darner", "merge_available": "darner.merge"}
    return {
        field: capabilities[name]["status"] == "available"
        for field, name in names.items()
        if name in capabilities
    }


def print_status(
    settings: Json, capabilities: dict[str, Json], obstacles: list[Json], *, paused: bool
) -> None:
    repository = settings["repository"]
    parts = {label: capabilities[name] for name, label in _PARTS.items() if name in capabilities}
    if "forge" in capabilities and repository and not repository["url"].startswith("/"):
        parts = {"Forge": capabilities["forge"], **parts}
    if capabilities.get("sentry", {}).get("host"):
        parts["Sentry"] = capabilities["sentry"]
    if capabilities.get("workers", {}).get("remedy"):
        parts["Workers"] = capabilities["workers"]
    missing = [part for part in parts.values() if part["remedy"]]
    print_fields(
        {
            **_headline(settings, capabilities, paused=paused),
            "Repository": repository["repo_full_name"] if repository else "not connected",
            **{label: _state(part) for label, part in parts.items()},
            "Ungated workflows": _ungated(settings),
            "Updated": minute(settings["updated_at"], "UTC"),
        }
    )
    notes = [f"{part['message']} {part['remedy']}" for part in (*missing, *obstacles)]
    if paused:
        notes.insert(0, "Every project is paused. The instance's owner can run `darner resume`.")
    for note in dict.fromkeys([*notes, *_next_steps(settings)]):
        say(f"\n{note}")


def _state(part: Json) -> str:
    if not part["remedy"]:
        return str(part["message"])
    return "failing" if part["host"] else "missing"


def print_settings(settings: Json, capabilities: dict[str, Json], *, paused: bool) -> None:
    rules, sandbox = settings["patch_policy"], settings["sandbox"]
    network = _listed(sandbox["hosts"], "public hosts") if sandbox["network"] else "off"
    print_fields(
        {
            **_headline(settings, capabilities, paused=paused),
            "Environments": _listed(settings["environments"]),
            "Human review paths": _listed(settings["merge_policy"]["human_review_paths"]),
            "Merge windows": windows_words(settings["merge_schedule"]),
            "Publication": settings["publication"],
            "Days to approve": settings["approval_days"],
            "Open pull requests": f"at most {settings['max_open_pull_requests']}",
            "Ungated workflows": _ungated(settings),
            "Trusted jobs": _listed(settings["trusted_jobs"]),
            "Trusted CI": _listed(settings["trusted_ci"]),
            "Largest fix": f"{rules['max_files']:,} files, {rules['max_lines']:,} lines",
            "Allowed paths": _listed(rules["allowed_paths"], "all"),
            "Denied paths": _listed(rules["denied_paths"]),
            "Lock files": "may change" if rules["allow_lock_files"] else "may not change",
            "Network in set-up": network,
            "Fix requests": _requests(settings["fix_requests"]),
            "Code Quality": _code_quality(settings["code_quality"]),
            "Reviews": _reviews(settings["reviews"]),
            "Review fixes": _review_fixes(settings["review_fixes"]),
            "Updated": minute(settings["updated_at"], "UTC"),
        }
    )
    if settings["fix_blocker"]:
        say(f"\n{settings['fix_blocker']['message']}")


def _headline(
    settings: Json, capabilities: dict[str, Json], *, paused: bool
) -> dict[str, str | None]:
    available = availability(capabilities).get("merge_available")
    merging = {None: None, True: "available", False: "not available"}
    if paused and settings["enabled"] and settings["autonomy"] == "merge":
        merging[True] = "paused; the fixes that wait go on after `darner resume`"
    return {
        "darner": "on" if settings["enabled"] else "off",
        "Autonomy": _AUTONOMY.get(settings["autonomy"], settings["autonomy"]),
        "Merging": freeze_words(settings["merge_schedule"]) or merging[available],
    }


def _next_steps(settings: Json) -> list[str]:
    if settings["enabled"]:
        return [settings["fix_blocker"]["message"]] if settings["fix_blocker"] else []
    if not settings["can_update"]:
        return [WHAT_IT_DOES, "Your credential reads the settings. An owner can turn darner on."]
    connect = "`darner git connect` and then " * (not settings["repository"])
    return [WHAT_IT_DOES, f"To turn it on, run {connect}`darner enable`."]


def _requests(rules: Json) -> str:
    ways = ["@darner fix"] * rules["allow_command"] + rules["trigger_labels"]
    limits = f"{rules['daily_per_repository']} a day, {rules['daily_per_issue']} for one issue"
    return f"{_listed(ways, 'in person only')}; {limits}"


def _code_quality(rules: Json) -> str:
    limits = (
        f"{rules['min_severity']} and worse, {rules['findings_per_month']} findings a month, "
        f"{rules['max_open_pull_requests']} open, ${rules['daily_cost_usd']:,.2f} a day"
    )
    return f"{'on' if rules['enabled'] else 'off'}; {limits}"


def _reviews(rules: Json) -> str:
    way = "@darner review" if rules["allow_command"] else "in person only"
    return f"{way}; {rules['daily_per_repository']} a day"


def _review_fixes(rules: Json) -> str:
    ways = "stacked pull requests" + " or commits" * rules["allow_commit"]
    return ways if rules["enabled"] else "off"


def _ungated(settings: Json) -> str:
    allowed = settings["allow_ungated_workflows"]
    return "allowed for the connected repository" if allowed else "not allowed"


def _listed(values: list[str], otherwise: str = "none") -> str:
    return ", ".join(values) or otherwise
