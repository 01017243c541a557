"""Fills in the prompts, which are the files in `prompts/`."""

from functools import cache

from jinja2 import Environment, PackageLoader, StrictUndefined


@cache
def _templates() -> Environment:
    return Environment(
        loader=PackageLoader("darner.fixing", "prompts"),
        undefined=StrictUndefined,
        trim_blocks=True,
        lstrip_blocks=True,
    )


def prompt(name: str, /, **values: object) -> str:
    return _templates().get_template(f"{name}.md").render(values).strip()
