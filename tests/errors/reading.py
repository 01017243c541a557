"""How these tests read a sample or a text."""

from io import BytesIO
from pathlib import Path

from darner.errors.frames import culprit
from darner.errors.issues import gather
from darner.errors.reading import read_events

SAMPLES = Path(__file__).parent / "samples"
LOGS = sorted(str(path.relative_to(SAMPLES)) for path in SAMPLES.rglob("*.log"))


def sample(name):
    return (SAMPLES / name).read_text(encoding="utf-8")


def findings(content):
    return gather(read_events(BytesIO(content.encode() if isinstance(content, str) else content)))


def only_event(content):
    found = findings(content)
    assert [issue.event_count for issue in found.issues] == [1]
    assert not found.flaws
    return found.issues[0].event


def place(event):
    frame = culprit(event)
    return frame and (frame.file, frame.line, frame.function)


def summary(content):
    """Each issue's type, message, culprit and count."""
    return [
        (issue.event.last.type, issue.event.last.message, place(issue.event), issue.event_count)
        for issue in findings(content).issues
    ]
