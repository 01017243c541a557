"""A fake of Slack's incoming webhooks."""

from tests.kit.receivers import Receiver, receiving


class FakeSlack(Receiver):
    """It takes only rich text, and `posted` holds the messages that it took."""

    path = "/services/team/app/Vb37mq5Rt0"

    def __init__(self, port):
        super().__init__(port)
        self.posted = []

    def answer(self, request):
        message = request.json
        if request.path != self.path:
            return 404, b"no_service", {}
        if not message.get("text"):
            return 400, b"no_text", {}
        if not all(part["type"] in ("text", "link") and part["text"] for part in parts(message)):
            return 400, b"invalid_blocks", {}
        self.posted.append(message)
        return 200, b"ok", {}

    def shown(self):
        return ["".join(part["text"] for part in parts(message)) for message in self.posted]


def parts(message):
    assert {block["type"] for block in message["blocks"]} == {"rich_text"}
    sections = [section for block in message["blocks"] for section in block["elements"]]
    return [part for section in sections for part in section["elements"]]


def links(message):
    return [part["url"] for part in parts(message) if part["type"] == "link"]


def fake_slack():
    return receiving(FakeSlack)
