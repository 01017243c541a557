import importlib
import pkgutil
import re
from re import _constants, _parser

import darner


def patterns(value, depth=3):
    if isinstance(value, re.Pattern):
        yield value
    elif depth and isinstance(value, dict | list | tuple):
        for item in value.values() if isinstance(value, dict) else value:
            yield from patterns(item, depth - 1)


def has_possessive_group(node):
    if isinstance(node, tuple) and node and node[0] is _constants.POSSESSIVE_REPEAT:
        body = node[1][2]
        one_character = (_constants.IN, _constants.ANY, _constants.LITERAL, _constants.NOT_LITERAL)
        if len(body) != 1 or body[0][0] not in one_character:
            return True
    is_nested = isinstance(node, tuple | list | _parser.SubPattern)
    return is_nested and any(map(has_possessive_group, node))


def test_no_pattern_has_a_possessive_group():
    """Before 3.11.5, as on Debian 12, `(?:…)*+` can match too much. `(?>(?:…)*)` is right."""
    assert has_possessive_group(_parser.parse('x(?:(?!").)*+'))
    names = (found.name for found in pkgutil.walk_packages(darner.__path__, "darner."))
    modules = [importlib.import_module(name) for name in names if "__main__" not in name]
    faulty = {
        pattern.pattern
        for module in modules
        for pattern in patterns(vars(module))
        if has_possessive_group(_parser.parse(pattern.pattern, pattern.flags))
    }
    assert faulty == set()
