import pytest

from tests.proof.runners.projects import Project, node_modules, python_programs


@pytest.fixture(scope="session")
def new_python_project(cache, tmp_path_factory):
    programs = python_programs(cache)
    return lambda files: Project(tmp_path_factory.mktemp("python"), programs).write(files)


@pytest.fixture(scope="session")
def new_node_project(cache, tmp_path_factory):
    modules = node_modules(cache)

    def new(files):
        project = Project(tmp_path_factory.mktemp("node"), modules / ".bin")
        (project.top / "node_modules").symlink_to(modules)
        return project.write({"package.json": "{}", **files})

    return new
