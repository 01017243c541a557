import logging
import sys

import structlog
from loguru import logger
from pythonjsonlogger.json import JsonFormatter


def share(total, people):
    return total / people


def use_structlog():
    steps = structlog.processors
    structlog.configure([steps.add_log_level, steps.dict_tracebacks, steps.JSONRenderer()])
    return structlog.get_logger()


def use_json_logger():
    handler = logging.StreamHandler()
    handler.setFormatter(JsonFormatter("%(levelname)s %(message)s"))
    logging.basicConfig(handlers=[handler])
    return logging.getLogger()


def use_loguru(serialize):
    logger.remove()
    logger.add(sys.stderr, serialize=serialize)
    return logger


log = {
    "structlog": use_structlog,
    "json-logger": use_json_logger,
    "loguru": lambda: use_loguru(False),
    "loguru-json": lambda: use_loguru(True),
}[sys.argv[1]]()
log.info("started")
try:
    share(10, 0)
except ZeroDivisionError:
    log.exception("split failed")
log.error("mail server is down")
