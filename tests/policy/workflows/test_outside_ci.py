from darner.policy.workflows.outside_ci import outside_ci
from darner.records.tree import MemoryTree


def test_other_services_are_found_at_the_root_in_any_case():
    found = ["JENKINSFILE", "azure-pipelines.yml", "buildspec-test.yml", "wrangler.jsonc"]
    others = ["docs/netlify.toml", "vercel.json/a", "buildspec/a.yml", "travis.yml"]
    tree = MemoryTree(dict.fromkeys([*found, *others, ".CircleCI/a/b", ".CircleCI/c"], ""))
    assert set(outside_ci(tree)) == {*found, ".CircleCI/"}
    assert outside_ci(tree)["JENKINSFILE"] == "Jenkins"
