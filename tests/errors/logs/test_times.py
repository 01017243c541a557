import json
from datetime import UTC, datetime

import pytest

from tests.errors.reading import only_event

NINE = datetime(2027, 1, 2, 9, tzinfo=UTC).timestamp()
TRACE = "Error: no disk\n    at save (/app/a.js:3:1)\n"


@pytest.mark.parametrize(
    "text",
    [
        "2027-01-02 09:00:00,000 ERROR no disk",
        "2027/01/02 09:00:00 [error] no disk",
        "[2027-01-02 10:00:00 +0100] [8] [ERROR] no disk",
        "E, [2027-01-02T09:00:00.000000 #7] ERROR -- : no disk",
        "ERROR 2027-01-02 09:00:00 no disk",
        'level=error time="2027-01-02T09:00:00Z" msg="no disk"',
        "[02-Jan-2027 09:00:00 UTC] PHP Fatal error:  no memory in /a.php on line 3",
        f"2027-01-02 09:00:00 ERROR saving failed\n{TRACE}",
        "web-1  | 2027-01-02T09:00:00.000000000Z 2027-01-02 17:00:00 ERROR no disk",
        "".join(f"2027-01-02T09:00:00Z stderr F {line}\n" for line in TRACE.splitlines()),
        json.dumps({"log": TRACE, "time": "2027-01-02T09:00:00Z"}),
        json.dumps({"MESSAGE": TRACE, "__REALTIME_TIMESTAMP": str(int(NINE * 10**6))}),
        json.dumps({"level": 50, "msg": "no disk", "time": NINE * 1000}),
    ],
)
def test_an_event_has_the_time_of_its_line(text):
    assert only_event(text).time == NINE


@pytest.mark.parametrize(
    "text",
    [
        "ERROR the card expired at 2027-01-02 09:00:00",
        "Jan 02 09:00:00 web shop[7]: ERROR no disk",
        "2027-13-45 09:00:00 ERROR no disk",
        f"2027-01-02 09:00:00 INFO started\n{TRACE}",
    ],
)
def test_a_time_is_not_guessed(text):
    assert only_event(text).time is None
