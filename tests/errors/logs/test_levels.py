import pytest

from tests.errors.reading import only_event, summary

ERRORS = [
    "ERROR:root:disk is full",
    "ERROR:    disk is full",
    "ERROR | disk is full",
    "2027-01-02 09:00:00,123 ERROR [shop] disk is full",
    "2027-01-02 09:00:00,123 - shop - CRITICAL - disk is full",
    "2027-01-02T09:00:00.123Z error: disk is full",
    "2027-01-02T09:00:00.123Z\tERROR\tdisk is full",
    "[2027-01-02 09:00:00,123: ERROR/MainProcess] disk is full",
    "[2027-01-02 09:00:00 +0000] [7] [ERROR] disk is full",
    "[2027-01-02 09:00:00] production.ERROR: disk is full",
    "[09:00:00 ERR] disk is full",
    "09:00:00.123 [main] ERROR com.example.Shop - disk is full",
    "2027/01/02 09:00:00 [error] 7#7: disk is full",
    "2027/01/02 09:00:00 ERROR disk is full",
    "2027-01-02 09:00:00.120 UTC [7] FATAL:  disk is full",
    "E, [2027-01-02T09:00:00.123 #7] ERROR -- : disk is full",
    "E0102 09:00:00.123456       7 main.go:12] disk is full",
    'time=2027-01-02T09:00:00Z level=error msg="disk is full" id=7',
    '{"level":"error","msg":"disk is full"}',
    '{"level":50,"msg":"disk is full"}',
    '{"levelno": 40, "message": "disk is full"}',
    '{"level":400,"message":"disk is full"}',
    '{"severity":"CRITICAL","jsonPayload":{"message":"disk is full"}}',
    '{"@l":"Fatal","@m":"disk is full"}',
    '{"log":{"level":"error"},"message":"disk is full"}',
]


@pytest.mark.parametrize("line", ERRORS)
def test_an_error_with_no_trace_is_an_issue_but_no_exception(line):
    event = only_event(f"{line}\n")
    assert (event.message, event.is_exception) == ("disk is full", False)


@pytest.mark.parametrize("line", ERRORS)
def test_it_is_also_found_deep_in_a_long_log(line):
    healthy = "2027-01-02 09:00:00 INFO served /health\n" * 8000
    assert only_event(f"{healthy * 2}{line}\n{healthy}").message == "disk is full"


@pytest.mark.parametrize(
    "line",
    [
        "2027-01-02 09:00:00 INFO level changed to ERROR",
        "2027-01-02 09:00:00 WARNING retrying after ERROR 503",
        '10.0.0.1 - - [02/Jan/2027:09:00:00 +0000] "GET /ERROR HTTP/1.1" 200 3',
        "LOG_LEVEL=ERROR",
        "The page shows ERROR in red",
        'level=info msg="no error" error=none',
        '{"level":"info","msg":"ERROR count is 0","error":null}',
        '{"level":40,"msg":"slow"}',
        "##[error]Process completed with exit code 2.",
        "main.go:12: listening",
    ],
)
def test_a_healthy_line_is_no_issue(line):
    assert summary(f"{line}\n") == []


@pytest.mark.parametrize(
    ("line", "message"),
    [
        ('2027/01/02 09:00:00 ERROR save failed err="no disk" id=4', "save failed: no disk id=4"),
        ("2027-01-02T09:00:00.000Z\tERROR\tshop/main.go:21\tsave failed", "save failed"),
    ],
)
def test_gos_loggers_keep_the_reason_and_lose_the_caller(line, message):
    assert summary(line) == [(None, message, None, 1)]
