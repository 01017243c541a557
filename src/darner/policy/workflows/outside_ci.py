"""Signs of CI or previews outside Actions, whose approval rules darner cannot read."""

from fnmatch import fnmatchcase

from darner.records.tree import Tree

# Entries at the root, in lower case. A folder ends in `/`.
SERVICES = {
    "AppVeyor": ("appveyor.yml", ".appveyor.yml"),
    "AWS Amplify": ("amplify.yml",),
    "AWS CodeBuild": ("buildspec*.yml",),
    "Azure Pipelines": ("azure-pipelines*.yml", ".azure-pipelines/"),
    "Bitbucket Pipelines": ("bitbucket-pipelines.yml",),
    "Bitrise": ("bitrise.yml",),
    "Buildkite": (".buildkite/",),
    "CircleCI": (".circleci/",),
    "Cirrus CI": (".cirrus.yml", ".cirrus.star"),
    "Cloudflare": ("wrangler.toml", "wrangler.json", "wrangler.jsonc"),
    "Codefresh": ("codefresh.yml",),
    "Codemagic": ("codemagic.yaml",),
    "Drone": (".drone.yml", ".drone.jsonnet", ".drone.star"),
    "GitLab CI": (".gitlab-ci.yml",),
    "Google Cloud Build": ("cloudbuild.yaml", "cloudbuild.json"),
    "Harness": (".harness/",),
    "Heroku": ("heroku.yml",),
    "Jenkins": ("jenkinsfile",),
    "Netlify": ("netlify.toml",),
    "Platform.sh": (".platform.app.yaml",),
    "Railway": ("railway.json", "railway.toml"),
    "Render": ("render.yaml",),
    "Semaphore": (".semaphore/",),
    "TeamCity": (".teamcity/",),
    "Tekton": (".tekton/",),
    "Travis CI": (".travis.yml",),
    "Vela": (".vela.yml",),
    "Vercel": ("vercel.json", "now.json"),
    "Wercker": ("wercker.yml",),
    "Woodpecker": (".woodpecker.yml", ".woodpecker/"),
}


def outside_ci(tree: Tree) -> dict[str, str]:
    """Each root entry that another service reads, with the name of that service."""
    entries = {path[: path.find("/") + 1] or path for path in tree.paths}
    return {entry: service for entry in sorted(entries) if (service := _service_of(entry.lower()))}


def _service_of(entry: str) -> str | None:
    return _BY_NAME.get(entry) or next(
        (service for name, service in _BY_PATTERN if fnmatchcase(entry, name)), None
    )


_BY_NAME = {name: service for service, names in SERVICES.items() for name in names}
_BY_PATTERN = [(name, service) for name, service in _BY_NAME.items() if "*" in name]
