"""A message as Slack's blocks. Rich text is shown as it is: nothing in it mentions or links."""

from typing import Any

from darner.delivery.notifications.messages import TEST, Message
from darner.policy.wording.posted_text import title_text
from darner.records.notifications import Topic

_ISSUES_LISTED = 10


def slack_body(message: Message) -> dict[str, Any]:
    from slack_sdk.models.blocks import RichTextBlock, RichTextSectionElement
    from slack_sdk.models.blocks import RichTextElementParts as Parts

    def link(title: str, url: str) -> Any:
        return Parts.Link(url=url, text=title_text(title) or "Untitled")

    def aside(text: str) -> Any:
        return Parts.Text(text=f" ({title_text(text)})")

    told, heading = message.data, _heading(message)
    lines: list[list[Any]] = [[Parts.Text(text=heading, style={"bold": True})]]
    if run := told.run:
        lines.append([link(run.title, run.url), aside(told.issues[0].environment)])
        if run.hold_reason:
            lines.append([Parts.Text(text=run.hold_reason)])
        if pull := run.pull_request:
            lines.append([Parts.Link(url=pull.url, text=f"Pull request #{pull.number}")])
    else:
        listed = told.issues[:_ISSUES_LISTED]
        lines += [[link(one.title, one.url), aside(one.environment)] for one in listed]
        if rest := len(told.issues) - len(listed):
            lines.append([Parts.Text(text=f"and {rest:,} more")])
    parts = [part for line in lines for part in (*line, Parts.Text(text="\n"))][:-1]
    return {
        # Slack does read markup in this, the text of a push notification.
        "text": heading,
        "blocks": [RichTextBlock(elements=[RichTextSectionElement(elements=parts)]).to_dict()],
        "unfurl_links": False,
        "unfurl_media": False,
    }


def _heading(message: Message) -> str:
    """It has no word of an event's or a model's."""
    project, count = title_text(message.data.project.name), len(message.data.issues)
    if message.type == TEST:
        return f"This is a test of darner's notifications for {project}"
    what = f"{count:,} issues {message.type}" if count > 1 else Topic(message.type).message
    return f"{what} in {project}"
