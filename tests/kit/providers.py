"""A model on loopback that fixes the till, in any provider's wire format."""

import json
from contextlib import contextmanager

from darner.models.choice import PROVIDERS
from tests.kit import till
from tests.kit.model_server import model_server
from tests.models.wire_formats import FORMATS


def _answer(request):
    is_fixer = '"submit"' in json.dumps(request["tools"])
    call = till.submit(till.TEST_EDIT, till.FIX_EDIT) if is_fixer else till.report()
    return {"tool_calls": [call]}


@contextmanager
def till_fixer(provider):
    """Gives the variables that point darner at it."""
    with model_server(_answer, FORMATS[provider]) as server:
        if provider in PROVIDERS:
            names = PROVIDERS[provider]
            yield {names.key_variables[0]: "made-up-key", names.url_variable: server.url}
        else:
            yield {"DARNER_MODEL_URL": server.url}
