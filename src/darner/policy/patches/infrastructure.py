"""Deploy and infrastructure configuration, which always holds a fix with `path`."""

import json
import re
from collections.abc import Collection, Iterator

from darner.policy.files.documents import Unreadable, load_documents
from darner.policy.files.paths import PathSet, extension_of, folder_names, folders_above
from darner.records.patch import Change
from darner.records.tree import Tree, decode

_BY_NAME = {
    "darner's own configuration": PathSet("darner.toml"),
    "a Terraform file": PathSet(
        "*.tf *.tf.json *.tofu *.tfvars *.tfvars.json *.tfstate *.tftpl *.tfbackend terragrunt.hcl"
    ),
    "a CloudFormation file": PathSet("*.cfn *.cfn.* samconfig.*", folders="cloudformation"),
    "deploy configuration": PathSet(
        "serverless.y*ml pulumi.y*ml pulumi.*.y*ml cdk.json *.bicep *.nomad *.nomad.hcl fly.toml "
        "vercel.json netlify.toml render.yaml railway.json railway.toml heroku.yml wrangler.toml "
        "wrangler.json* helmfile.y*ml* skaffold.y*ml appspec.y*ml now.json .platform.app.yaml"
    ),
}
_KUBERNETES_FOLDERS = {"k8s", "kubernetes", "helm"}
_FOLDER_MARKS = {
    "Chart.yaml": "part of a Helm chart",
    **dict.fromkeys(
        ("kustomization.yaml", "kustomization.yml", "Kustomization"), "part of a kustomization"
    ),
}
_YAML = ("yaml", "yml")
_YAML_TEMPLATES = PathSet("*.yaml.* *.yml.* *.gotmpl")
# `${{ }}` is a workflow's expression, and leaves the file valid YAML.
_TEMPLATE_SYNTAX = re.compile(r"(?<!\$)\{\{|\{%|<%")
_EITHER_KEY = re.compile(r"\b(?:apiVersion|kind)\b")
_TAG_DIRECTIVE = re.compile(r"(?:^|[\r\n\x85\u2028\u2029\ufeff])%TAG\b")
_JSON_SPACE = re.compile(r"[ \t\r\n]*")
_MAX_JSON_BYTES = 16 * 2**20


def infrastructure_kind(change: Change, tree: Tree, changed: Collection[str]) -> str | None:
    """What makes this file infrastructure, before the change or after it, as a phrase."""
    path = change.path
    for kind, paths in _BY_NAME.items():
        if path in paths:
            return kind
    for folder in folders_above(path):
        for name, kind in _FOLDER_MARKS.items():
            if folder + name in tree.paths or folder + name in changed:
                return kind
    if extension_of(path) in _YAML and _KUBERNETES_FOLDERS.intersection(folder_names(path)):
        return "a Kubernetes file"
    kinds = (_by_content(path, content) for content in (change.after, change.before) if content)
    return next(filter(None, kinds), None)


def _by_content(path: str, content: bytes) -> str | None:
    extension = extension_of(path)
    is_data = extension in (*_YAML, "json")
    if not (is_data or extension in ("tpl", "template") or path in _YAML_TEMPLATES):
        return None
    text = decode(content)
    in_templates = "templates" in folder_names(path) and (is_data or extension == "tpl")
    if in_templates and ("${" in text or _TEMPLATE_SYNTAX.search(text)):
        return "a template under a templates folder"
    is_yaml = extension in _YAML or path in _YAML_TEMPLATES
    if is_yaml and _TEMPLATE_SYNTAX.search(text) and _EITHER_KEY.search(text):
        return "a YAML template that mentions apiVersion or kind"
    if not is_data:
        return "a CloudFormation file" if "AWSTemplateFormatVersion" in text else None
    if _TAG_DIRECTIVE.search(text):
        return "a file with a %TAG directive, which can disguise a resource"
    try:
        values = _json_values(text) if extension == "json" else None
        return _declared(load_documents(content) if values is None else values)
    except Unreadable as error:
        return f"a file that could declare anything, since it {error.reason}"


def _json_values(text: str) -> list[object] | None:
    """One JSON value, or a stream of objects to the end. None for anything else."""
    if len(text) > _MAX_JSON_BYTES:
        return None
    decoder, values, index = json.JSONDecoder(), [], 0
    while (space := _JSON_SPACE.match(text, index)) and space.end() < len(text):
        try:
            value, index = decoder.raw_decode(text, space.end())
        except (ValueError, RecursionError):
            return None
        values.append(value)
    is_stream = all(isinstance(value, dict) for value in values)
    return values if is_stream or len(values) == 1 else None


def _declared(documents: list[object]) -> str | None:
    for table in _tables(documents):
        if "apiVersion" in table and "kind" in table:
            return "a resource with apiVersion and kind"
        kind = table.get("Type")
        is_aws = isinstance(kind, str) and kind.startswith(("AWS::", "Custom::"))
        if is_aws or "AWSTemplateFormatVersion" in table:
            return "a CloudFormation file"
    return None


def _tables(documents: list[object]) -> Iterator[dict[str, object]]:
    waiting = list(documents)
    while waiting:
        value = waiting.pop()
        if isinstance(value, dict):
            yield value
            waiting += value.values()
        elif isinstance(value, list):
            waiting += value
