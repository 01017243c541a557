from dataclasses import replace

from darner.records.finding import Finding

OWN = Finding("data-loss", "Title", "Why", "a.py", 3, symbol="save", code="drop(rows)")
TOOLS = replace(OWN, scanner="ruff", rule="S608")


def test_a_fingerprint_outlasts_moves_indentation_and_rewording():
    for one in (OWN, TOOLS, replace(OWN, symbol=None)):
        moved = replace(one, line=9, title="Other", explanation="Words", code="  drop( rows )")
        assert moved.fingerprint == one.fingerprint
        for other in ({"path": "b.py"}, {"rule": "other"}, {"symbol": "load"}):
            assert replace(one, **other).fingerprint != one.fingerprint


def test_only_a_tools_findings_in_one_function_differ_by_their_code():
    assert replace(OWN, code="other()").fingerprint == OWN.fingerprint
    assert replace(TOOLS, code="other()").fingerprint != TOOLS.fingerprint


def test_a_scanners_own_key_outlasts_any_change():
    keyed = replace(TOOLS, key="41")
    assert replace(keyed, path="b.py", code="").fingerprint == keyed.fingerprint
    assert replace(keyed, scanner="aikido").fingerprint != keyed.fingerprint
