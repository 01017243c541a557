import pytest

from darner.policy.files import kinds
from darner.records.patch import Change

KINDS = {
    kinds.is_secret_file: (
        ".env api/.env.production prod.env id_ed25519 tls/site.key .npmrc .aws/config "
        "config/secrets.yml gcp-credentials.json terraform.tfstate",
        ".env.example .env.sample crypto.py secrets.py id_rsa.pub docs/secrets.md .env.d.ts",
    ),
    kinds.is_documentation: (
        "README.md LICENSE docs/guide.rst docs/flow.png",
        "requirements.txt CMakeLists.txt app/docs/page.tsx docs/conf.py license.py",
    ),
    kinds.is_configuration: (
        "Dockerfile compose.yaml tox.ini .eslintrc.cjs vite.config.ts settings.py tsconfig.json",
        "pay/views.py locales/en.json package.json README.md",
    ),
    kinds.is_dependency_file: (
        "package.json uv.lock go.sum requirements/base.txt dev-requirements.txt Gemfile",
        "lock.py notes.txt",
    ),
    kinds.is_vendored: ("vendor/a.go web/node_modules/a/b.js", "vendors/a.py vendor.js"),
}


@pytest.mark.parametrize("is_kind", KINDS, ids=lambda function: function.__name__)
def test_each_kind_has_its_files_and_no_others(is_kind):
    yes, no = (paths.split() for paths in KINDS[is_kind])
    assert list(filter(is_kind, yes + no)) == yes


@pytest.mark.parametrize(
    ("path", "before", "after", "changes"),
    [
        ("package.json", '{"scripts": {"lint": "a"}}', '{"scripts": {"lint": "b"}}', False),
        ("package.json", "{}", '{"scripts": {"postinstall": "b"}}', True),
        ("package.json", "{}", '{"pnpm": {"overrides": {"ms": "1"}}}', True),
        ("package.json", "{}", "{", True),
        ("pyproject.toml", "", "[tool.ruff]\nline-length = 90", False),
        ("pyproject.toml", "", "[project]\ndependencies = ['ms']", True),
        ("pyproject.toml", "", "[tool.poetry.group.dev.dependencies]\nms = '1'", True),
        ("setup.cfg", "", "[flake8]\nignore = E1", False),
        ("setup.cfg", "", "[options]\ninstall_requires =\n  ms", True),
        ("setup.cfg", "", "[options.extras_require]\ndev = ms", True),
        ("go.mod", "", "// note", True),
        ("a.py", "", "import ms", False),
    ],
)
def test_dependencies_change_only_with_what_installs(path, before, after, changes):
    assert kinds.changes_dependencies(Change(path, before.encode(), after.encode())) is changes


@pytest.mark.parametrize("ending", [b"\n", b"\r\n", b"\r"])
def test_a_new_requirement_in_setup_cfg_counts_however_its_lines_end(ending):
    before = ending.join([b"[options]", b"zip_safe = no", b""])
    assert kinds.changes_dependencies(Change("setup.cfg", before, before + b"install_requires = a"))
