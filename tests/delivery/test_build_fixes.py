import pytest

from tests.kit.delivering import on_github
from tests.kit.merging import ending
from tests.kit.telling import with_fix

pytestmark = on_github
LOG = "till/cart.py(2,12): error TS2339: Property 'quantity' does not exist on type 'Item'.\n"


def failed_deploy(shop, **fields):
    shop.deploy(status="failed", log=LOG, **fields)
    shop.wait()
    [run] = shop.listed()
    return run["id"]


@pytest.mark.parametrize(
    ("files", "end"), [(True, ("merged", True)), (False, ("held", ["client_reported_commit"]))]
)
def test_the_fix_of_a_trusted_deploys_build_merges_by_itself(merger, files, end):
    run = merger.worked(with_fix(merger, failed_deploy(merger, files=files)))
    assert ending(merger.landed(run)) == end


def test_a_build_with_no_readable_commit_ends_before_the_model_is_asked(merger, model):
    run = merger.worked(failed_deploy(merger, files=False, dirty=True))
    assert (run["source_unavailable"]["reason"], model.requests) == ("uncommitted_changes", [])
