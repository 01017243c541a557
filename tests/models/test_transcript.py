import json

import pytest

from darner.models.transcript import Transcript
from darner.records.problem import Problem


def test_each_record_is_a_line_that_is_on_disk_at_once(tmp_path):
    transcript = Transcript(tmp_path / "t")
    transcript.record("fixer", "request", {"text": "é\n\u2028\ud800"})
    [line] = (tmp_path / "t").read_text().splitlines()
    assert json.loads(line) == {
        "speaker": "fixer",
        "kind": "request",
        "body": {"text": "é\n\u2028\ud800"},
    }
    assert (tmp_path / "t").stat().st_mode & 0o777 == 0o600


def test_an_earlier_file_is_emptied_and_made_private(tmp_path):
    path = tmp_path / "t"
    path.write_text("earlier")
    path.chmod(0o644)
    Transcript(path)
    assert (path.read_text(), path.stat().st_mode & 0o777) == ("", 0o600)


def test_a_path_that_cannot_be_written_is_refused_before_any_call(tmp_path):
    with pytest.raises(Problem, match="Cannot write"):
        Transcript(tmp_path / "missing" / "t")
