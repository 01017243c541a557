"""What an issue's page, and its runs' pages, show of what was told."""

from sqlalchemy import Connection

from darner.fixing.hiding import hide_fields
from darner.issues.told import told_of
from darner.proof.views import Json
from darner.records.storing import to_document
from darner.redaction.redactor import Redactor


def told_view(connection: Connection, issue_id: str, redactor: Redactor) -> Json:
    """`finding` is the worst of `findings`."""
    told = told_of(connection, issue_id)
    findings = hide_fields(to_document(told.worst_first), redactor) if told else []
    words = {"own_words": told.own_words, "text": told.text} if told and not findings else None
    return {
        "finding": findings[0] if findings else None,
        "findings": findings,
        "report": words and hide_fields(words, redactor),
    }
