import pytest

from darner.git.program import GitError, git


@pytest.mark.parametrize("options", [(), ("-c", "gc.auto=0"), ("--literal-pathspecs",)])
def test_a_refusal_names_the_command_behind_its_options(tmp_path, options):
    with pytest.raises(GitError, match=r"^git log failed: not a git repository"):
        git(tmp_path, *options, "log")
