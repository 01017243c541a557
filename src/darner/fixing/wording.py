"""Fills in the prompts, which are the files in a package's `prompts/`."""

from functools import cache, partial

from jinja2 import Environment, PackageLoader, StrictUndefined


@cache
def _templates(package: str) -> Environment:
    return Environment(
        loader=PackageLoader(package, "prompts"),
        undefined=StrictUndefined,
        trim_blocks=True,
        lstrip_blocks=True,
    )


def prompt_in(package: str, name: str, /, **values: object) -> str:
    return _templates(package).get_template(f"{name}.md").render(values).strip()


prompt = partial(prompt_in, "darner.fixing")
