"""What a file is for, going by its path."""

from darner.policy.files.languages import language_of
from darner.policy.files.manifests import what_installs
from darner.policy.files.paths import PathSet, extension_of, folder_names, name_of, stem_of
from darner.records.patch import Change

LOCK_FILES = PathSet(
    "*.lock *.lockb *.lockfile *.lock.json *.lock.hcl package-lock.json npm-shrinkwrap.json "
    "pnpm-lock.yaml shrinkwrap.yaml go.sum go.work.sum pylock.toml pylock.*.toml conda-lock.yml "
    "package.resolved gems.locked"
)
CI_FILES = PathSet(
    ".gitlab-ci.y*ml *.gitlab-ci.y*ml .travis.yml jenkinsfile jenkinsfile.* *.jenkinsfile "
    "azure-pipelines*.y*ml bitbucket-pipelines.yml .drone.* .woodpecker.y*ml appveyor.yml "
    ".appveyor.yml .cirrus.* cloudbuild*.y*ml cloudbuild*.json buildspec*.y*ml buildkite.y*ml "
    "codemagic.yaml bitrise.yml codefresh.yml action.yml action.yaml .mergify.yml .kodiak.toml "
    "amplify.yml .vela.yml wercker.yml",
    folders=".github/workflows .github/actions .github/scripts .gitea/workflows .gitea/actions "
    ".forgejo/workflows .forgejo/actions .gitlab/ci .circleci .buildkite .woodpecker .semaphore "
    ".teamcity .tekton .harness .azure-pipelines .ci",
)
GIT_HOOKS = PathSet(
    ".pre-commit-config.y*ml .pre-commit-hooks.yaml lefthook*.* .lefthook*.* .huskyrc* "
    "husky.config.* .overcommit.yml .lintstagedrc* lint-staged.config.* *simple-git-hooks.*",
    folders=".husky .githooks .git-hooks githooks git-hooks .hooks .lefthook",
)
AGENT_FILES = PathSet(
    "agent.md agents.md agents.*.md claude.md claude.*.md gemini.md skill.md .cursorrules "
    ".cursorignore .windsurfrules .clinerules .roomodes .goosehints .aider* .mcp.json mcp.json "
    "copilot-instructions.md *.instructions.md *.prompt.md opencode.json*",
    folders=".agents .claude .cursor .codex .gemini .windsurf .clinerules .continue .roo .kiro "
    ".junie .amazonq .opencode .github/agents .github/instructions .github/prompts",
)

_MANIFESTS = PathSet(
    "package.json pnpm-workspace.yaml .pnpmfile.* .npmrc .yarnrc* bunfig.toml deno.json* "
    "bower.json pyproject.toml setup.py setup.cfg pipfile *requirements*.txt *requirements*.in "
    "constraints*.txt environment.y*ml uv.toml pip.conf go.mod go.work gemfile gems.rb *.gemspec "
    "cargo.toml composer.json pom.xml *.gradle *.gradle.kts libs.versions.toml build.sbt "
    "*.csproj *.fsproj packages.config directory.packages.props mix.exs pubspec.yaml podfile "
    "package.swift conanfile.* vcpkg.json"
)
_VENDORED = PathSet(
    folders="vendor vendored _vendor third_party third-party node_modules bower_components "
    "site-packages .venv .yarn"
)
_DOCUMENTS = PathSet("*.md *.mdx *.markdown *.rst *.adoc *.asciidoc *.txt *.rdoc *.textile")
_DOCUMENT_STEMS = {"readme", "license", "licence", "copying", "notice", "authors", "changelog"}
_NOT_DOCUMENTS = PathSet("cmakelists.txt runtime.txt robots.txt")

_SETTINGS = PathSet(
    "*.ini *.cfg *.conf *.cnf *.config *.toml *.properties *.env *.service *.nix *.plist "
    "dockerfile dockerfile.* *.dockerfile containerfile* procfile* makefile *.mk justfile "
    "caddyfile vagrantfile aptfile crontab codeowners runtime.txt cmakelists.txt"
)
_DATA_EXTENSIONS = {"json", "jsonc", "json5", "yaml", "yml", "xml"}
_SETTINGS_IN_DATA = PathSet(
    ".* *config* *settings* *compose* application* app.* turbo.* nx.* lerna.* angular.* biome.* "
    "renovate.* nodemon.* nest-cli.* pm2.* ecosystem.* host.* web.xml log4j* logback* logging.* "
    "taskfile.* mkdocs.* codecov.* database.*",
    folders="config configs conf settings etc .github .gitlab .devcontainer .vscode .config",
)
_ENVIRONMENTS = "base common default* dev* local prod production staging test testing ci"
_SETTINGS_IN_CODE = PathSet(
    "settings.py *.conf.* *.config.* .*rc.* noxfile.py gulpfile.* gruntfile.* "
    + " ".join(f"{name}_settings.py settings_{name}.py" for name in _ENVIRONMENTS.split()),
    folders="config/environments .storybook",
)
_SETTINGS_MODULES = PathSet(" ".join(f"{name}.py" for name in ("__init__", *_ENVIRONMENTS.split())))

_SECRET_FILES = PathSet(
    ".env .env.* .env-* .env_* *.env .envrc .dev.vars .flaskenv *.pem *.key *.p8 *.p12 *.pfx "
    "*.ppk *.jks *.keystore *.keytab *.kdbx *.gpg *.ovpn id_rsa* id_dsa* id_ecdsa* id_ed25519* "
    ".netrc _netrc .npmrc .pypirc .pgpass .my.cnf .htpasswd .git-credentials .dockercfg .s3cfg "
    ".boto .vault-token .vault_pass* .sentryclirc kubeconfig *.kubeconfig *.tfstate *.tfstate.* "
    "*.tfvars *.tfvars.json credentials .secret .secrets *.secret *.secrets "
    "client_secret*.json *service?account*.json serviceaccount*.json *adminsdk*.json",
    folders=".ssh .aws .gnupg .kube .secrets",
)
_SECRETS_IN_DATA = PathSet(
    "secret.* secrets.* *[._-]secret.* *[._-]secrets.* credentials.* *[._-]credentials.*",
    folders="secrets credentials",
)
_SAMPLES = PathSet("*.example *.example.* *.sample *.sample.* *.template *.dist example.* *.pub")


def is_documentation(path: str) -> bool:
    if language_of(path) or path in _NOT_DOCUMENTS or is_dependency_file(path):
        return False
    in_docs = path.startswith(("docs/", "doc/")) and not is_configuration(path)
    return in_docs or path in _DOCUMENTS or stem_of(path).lower() in _DOCUMENT_STEMS


def is_configuration(path: str) -> bool:
    """Settings for a runtime, a container or a tool, those written as code included."""
    if language_of(path):
        in_settings = folder_names(path)[-1:] == ["settings"] and path in _SETTINGS_MODULES
        return in_settings or path in _SETTINGS_IN_CODE or name_of(path) == "conf.py"
    if extension_of(path) in _DATA_EXTENSIONS:
        return path in _SETTINGS_IN_DATA
    is_dotfile = name_of(path).startswith(".") and name_of(path) not in (".gitkeep", ".keep")
    return is_dotfile or path in _SETTINGS


def is_dependency_file(path: str) -> bool:
    """A manifest or a lock file."""
    in_requirements = "requirements" in folder_names(path) and extension_of(path) in ("txt", "in")
    return in_requirements or path in _MANIFESTS or path in LOCK_FILES


def changes_dependencies(change: Change) -> bool:
    """A manifest that also holds other settings counts only when what it installs changes."""
    if not is_dependency_file(change.path):
        return False
    before = what_installs(change.path, change.before)
    return before is None or before != what_installs(change.path, change.after)


def is_secret_file(path: str) -> bool:
    """A file that exists to hold secrets. Samples of one, and code that handles them, are not."""
    if language_of(path) or path in _SAMPLES or extension_of(path) in ("md", "rst", "html"):
        return False
    return path in _SECRET_FILES or path in _SECRETS_IN_DATA


def is_vendored(path: str) -> bool:
    return path in _VENDORED
