"""Finds values given to a secret's name, in logs, reprs, JSON, query strings and code."""

import re
from collections.abc import Iterator

from darner.records.memo import memoised
from darner.redaction import shapes
from darner.redaction.exact import offsets
from darner.redaction.names import Secrecy, secrecy
from darner.redaction.secret import Secret

_NAME = re.compile(
    r"""(?<![\w.-])(?P<name>[\w.-]++)(?:
        (?:\\{0,3}["'])?(?:\]|%5D)?(?P<sign>
            :[ ]?[\w.\[\]]{1,40}(?:[ ]\|[ ]\w+)?[ ]=[ ]   # password: str = value
          | [ ]string[ ]=[ ]                               # var password string = value
          | [ \t]{0,40}(?:=>|:=|=(?!=)|:(?!:))[ \t]*+)
      | (?P<pair>\\{0,3}["'],[ ]?)(?=b?\\{0,3}["'])        # ('password', 'value')
      | (?P<tag>>)(?=[^<>\n]++</)                          # <password>value</password>
    )|(?<![\w-])(?P<option>--[\w-]++)[ ](?!-)              # --password value""",
    re.VERBOSE,
)
# `_NAME` backwards, and looser. Signs are rarer than names, so this passes over text quickly.
_SIGN_AND_NAME = re.compile(r"""[=:,](?:(?<!,)[ \t]*+(?:\]|D5%)?["']?|["'])\\*+([\w.-]++)""")
_OPTION = re.compile(r"--[\w-]*+")
# A repr that was cut short has no closing quote.
_QUOTED = re.compile(
    r"""[bru]?(?P<quote>\\{0,3}["'`])(?P<value>(?>(?:(?!(?P=quote))(?:\\.|[^\r\n]))*))(?P=quote)?"""
)
_WRAPPER = re.compile(r"(?:Secret\w{0,9}|bytearray|Buffer\.from)\(")
_GROUP = re.compile(r"""[\[({](?=\s*b?\\{0,3}["'])(?>(?:"[^"\n]*+"|'[^'\n]*+'|[^\[\](){}"'\n])*)""")
# As formatters break a long line: after the sign, or after a bracket that then spans lines.
_NEXT_LINE = re.compile(r"""\\?\r?\n[ \t]++(?=[bru]?["'`])""")
_TALL_GROUP = re.compile(
    r"""[\[({](?=\r?\n\s*+[br]?["'])(?>(?:"[^"\n]*+"|'[^'\n]*+'|#.*+|[^\[\](){}"'])*)"""
)
_BARE = re.compile(r"""(?>(?:(?![&;,][\w.%\[\]-]{1,64}=|</)[^\s"'`\\])+)""")
_EXPRESSION = re.compile(r"[A-Za-z_][\w.?]*[(\[]|[<{(\[]|\$[{(]|\$[A-Z_]+$|(self|this)\.")
_TYPE = re.compile(r"str|string|bytes\d*|u?int\d*|any|(?:[A-Z]++[a-z]++\d*+){2,}|required|await")
_VARIABLE = re.compile(r"[A-Za-z_$][\w$]*(?:\??\.[A-Za-z_$][\w$]*)+!?|[a-z\d]+(?:_[a-z\d]+)+")
_LIST_OF_PAIRS = re.compile(r"""(?:[\[(]|[\])],)\s?[\[(]b?\\{0,3}["']$""")
_LINE_END = re.compile(r"[ \t]*(?:$|[\r\n#])")
_QUERY_NAMES = ("key", "code")
# A harmless value may hold another assignment. Reading only short ones again keeps cost linear.
_MAX_REREAD = 200


@memoised()
def _is_telling_backwards(name: str) -> bool:
    return bool(secrecy(name[::-1])) or name[::-1] in _QUERY_NAMES


def assignment_clues(text: str) -> Iterator[int]:
    """The offsets near which a secret's name may be given a value."""
    signs = _SIGN_AND_NAME.finditer(text[::-1])
    yield from [len(text) - found.end() for found in signs if _is_telling_backwards(found[1])]
    yield from (found.start() for found in _OPTION.finditer(text) if secrecy(found[0]))
    yield from offsets(text, ["</", " string = "])


def find_assigned(text: str, *, in_code: bool) -> Iterator[Secret]:
    at = 0
    while named := _NAME.search(text, at):
        at = named.end()
        if not (level := _secrecy_of(named)):
            # In `Error: password = "x"`, what reads as a type is a name.
            at = named.end("name") if named["sign"] else at
            continue
        if wrapper := _WRAPPER.match(text, at):
            at = wrapper.end()
        if strings := _strings_at(text, at):
            for string in strings:
                if _is_secret_string(string["value"], level, in_code):
                    at = string.end()
                    yield Secret(*string.span("value"), "generic")
        elif bare := _BARE.match(text, at):
            value, at = bare[0].rstrip(",;:.)]}>"), bare.end()
            decide = _is_secret_in_code if in_code else _is_secret_in_log
            if shapes.is_secret(value, level) and not _is_code(value) and decide(named, value):
                yield Secret(bare.start(), bare.start() + len(value), "generic")
            elif len(value) <= _MAX_REREAD:
                at = bare.start()


def _secrecy_of(named: re.Match[str]) -> Secrecy:
    name = named["name"] or named["option"]
    if name in _QUERY_NAMES and _in_query(named):
        return Secrecy.IF_OPAQUE
    level = secrecy(name)
    # Outside a list of pairs, `"password", "email"` is more likely two names.
    if level and named["pair"]:
        before = named.string[max(named.start() - 10, 0) : named.start()]
        return level if _LIST_OF_PAIRS.search(before) else Secrecy.IF_OPAQUE
    return level


def _in_query(named: re.Match[str]) -> bool:
    return named["sign"] == "=" and named.string[named.start() - 1 : named.start()] in "?&"


def _strings_at(text: str, at: int) -> list[re.Match[str]]:
    """One quoted string, or those of a flat list or mapping without its keys."""
    if string := _QUOTED.match(text, at):
        return [string]
    if below := _NEXT_LINE.match(text, at):
        strings = [*filter(None, [_QUOTED.match(text, below.end())])]
    elif group := _TALL_GROUP.match(text, at) or _GROUP.match(text, at):
        strings = [*_QUOTED.finditer(text, at, group.end())]
    else:
        return []
    return [string for string in strings if not text.startswith(":", string.end())]


def _is_secret_string(value: str, level: Secrecy, in_code: bool) -> bool:
    return shapes.is_secret(value, level) and (not in_code or shapes.is_literal_credential(value))


def _is_code(value: str) -> bool:
    """Stack traces and test output quote code too."""
    known = _EXPRESSION.match(value) or _TYPE.fullmatch(value)
    return bool(known) or shapes.names_a_secret(value) or shapes.is_path(value)


def _ends_line(named: re.Match[str], value: str) -> bool:
    return bool(_LINE_END.match(named.string, named.end() + len(value)))


def _is_secret_in_log(named: re.Match[str], value: str) -> bool:
    """`token: expired` and `password: too short` are prose, and `password: swordfish` is not."""
    if named["sign"] == "=" or named["tag"] or not shapes.is_plain_word(value):
        return True
    name = (named["name"] or named["option"]).lower()
    return "pass" in name and (bool(named["option"]) or _ends_line(named, value))


def _is_secret_in_code(named: re.Match[str], value: str) -> bool:
    """Without quotes, a value is a literal only in a settings file, a command or a URL."""
    if not shapes.is_literal_credential(value) or _VARIABLE.fullmatch(value):
        return False
    sign = (named["sign"] or "").strip()
    setting = (sign == ":" or named["sign"] == "=") and _ends_line(named, value)
    shell = named["sign"] == "=" and (named["name"].isupper() or named["name"].startswith("--"))
    return not sign or setting or shell or _in_query(named) or shapes.is_opaque(value)
