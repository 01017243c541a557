import pytest

from darner.policy.workflows.label_scripts import Added, labels_added_by


@pytest.mark.parametrize(
    ("script", "labels"),
    [
        ("gh pr edit $N --add-label stale; ls", {"stale"}),
        (
            """gh pr edit --add-label 'Type: A, b' --add-label="c" --remove-label $X""",
            {"type: a", "b", "c"},
        ),
        ("gh pr edit \\\n  --add-label \\\n  ap'pro'ved", {"approved"}),
        ("addLabels({...context.repo, labels: ['a', \"b\", `c`,],\n})", {"a", "b", "c"}),
        ("addLabels({labels: ['a'], n}); addLabels({ 'labels': ['b'] })", {"a", "b"}),
        ("gh pr list --label a --json labels", set()),
        ("docker build --label a=$B . && ./tools/labels.sh", set()),
        ("python src/labels/make.py ./data/labels", set()),
        ("if (context.payload.pull_request.labels.length) listLabelsOnIssue()", set()),
    ],
)
def test_literal_labels_are_read(script, labels):
    assert labels_added_by(script) == Added(frozenset(labels))


@pytest.mark.parametrize(
    "script",
    [
        'gh pr edit --add-label "$LABEL"',
        "gh pr edit --add-label '${{ matrix.label }}'",
        "gh pr edit --add-label a$(cat b)",
        "gh pr edit --add-label `cat b`",
        "gh pr edit --add-label {a,b}",
        "gh pr edit --add-label a'\nb'",
        "cat names | xargs gh pr edit --add-label",
        "addLabels({labels})",
        "addLabels(options)",
        "addLabels({labels: [name]})",
        "addLabels({labels: ['a' + b]})",
        "addLabels({labels: [`a${b}`]})",
        "addLabels({labels: ['${{ a }}']})",
        "addLabels({labels: ['a'].concat(b)})",
        "addLabels({labels: ['a'], ...more})",
        "addLabels({labels: ['a'], labels: more})",
        "const add = issues.addLabels; add({labels: ['a']})",
        "setLabels({labels: ['a']})",
        "issues.update({issue_number, labels: ['a']})",
        "mutation { addLabelsToLabelable(input: $input) }",
        "gh api repos/a/b/issues/1/labels -f name=a",
        "gh api -X PATCH repos/a/b/issues/1 -f 'labels[]=a'",
        'curl -d "{\\"labels\\": []}" "$URL"',
        "gh api $ISSUE/labels -f name=a",
        "post('issues/' + n + '/labels')",
        'gh api "${{ github.event.issue.labels_url }}" --input body.json',
        "gh pr create --label a",
        "gh pr create -l a",
    ],
)
def test_any_other_way_may_add_any_label(script):
    assert labels_added_by(script).untold
