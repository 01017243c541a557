from tests.kit.quality import THE_BUG, quality_in


def test_scans_are_listed_and_shown(terminal, tmp_path, model):
    quality = quality_in(terminal.instance, tmp_path / "repo", model)
    assert terminal("scans", "list").out.startswith("No scans found.")
    quality.set(findings_per_month=1)
    quality.finds(THE_BUG | {"explanation": "It raises \x1b[2J KeyError."})
    scan = quality.scanned()
    quality.scanned()
    _, waiting, done, _, why = terminal("scans", "list").out.splitlines()
    assert waiting.split()[:3] == ["-", "waiting", "(findings_limit)"]
    assert done.split()[:2] == [scan["id"][:8], "completed"]
    assert "--findings-per-month" in why
    shown = terminal("scans", "show", scan["id"][:8]).out
    assert "1 found, 1 created" in shown and "till/cart.py:2" in shown and "\x1b" not in shown
    assert terminal("scans", "show", scan["id"], "--json").json == scan
    assert terminal("scans", "show", "00000000").code != 0
