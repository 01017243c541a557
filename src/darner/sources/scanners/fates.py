"""What becomes of a result that a scanner reports."""

from darner.records.codes import Code


class Fate(Code):
    CREATED = ("created", "became an issue")
    CAME_BACK = ("came_back", "reopened a resolved issue")
    KNOWN = ("known", "already an issue")
    SILENCED = ("silenced", "its issue is ignored")
    LEFT = ("left", "left for a later upload")
    TOO_SLIGHT = ("too_slight", "below the minimum severity")
    SUPPRESSED = ("suppressed", "suppressed in the scanner")
    NOT_NEW = ("not_new", "there before, or gone since")
    NOT_A_FAILURE = ("not_a_failure", "not reported as a failure")
    NOT_CODE = ("not_code", "not a code (SAST) issue")
    OTHER_REPOSITORY = ("other_repository", "about another repository")
    NOT_IN_REPOSITORY = ("not_in_repository", "at no file or line of the repository")
    UNREADABLE = ("unreadable", "in a file that darner does not read")


# These start a run.
TAKEN = (Fate.CREATED, Fate.CAME_BACK)
