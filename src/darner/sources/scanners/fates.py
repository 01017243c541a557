"""What becomes of a result that a scanner reports."""

from darner.records.codes import Code


class Fate(Code):
    CREATED = ("created", "taken as new")
    CAME_BACK = ("came_back", "back after being resolved")
    KNOWN = ("known", "known already")
    SILENCED = ("silenced", "ignored in darner")
    LEFT = ("left", "left for a later upload")
    TOO_SLIGHT = ("too_slight", "below the minimum severity")
    SUPPRESSED = ("suppressed", "suppressed in the scanner")
    NOT_NEW = ("not_new", "not new")
    NOT_A_FAILURE = ("not_a_failure", "not reported as a failure")
    NOT_CODE = ("not_code", "of another kind than code (SAST)")
    OTHER_REPOSITORY = ("other_repository", "about another repository")
    NOT_IN_REPOSITORY = ("not_in_repository", "at no file or line of the repository")
    UNREADABLE = ("unreadable", "in a file that darner does not read")


# These start a run.
TAKEN = (Fate.CREATED, Fate.CAME_BACK)
