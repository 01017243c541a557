from types import SimpleNamespace

from darner.runners.placement import choose_runner


def runner(name, **facts):
    usual = {"status": "online", "jobs": 0, "slots": 2, "runs_images": False}
    return SimpleNamespace(id=name, **usual | facts)


def chosen(*known, scope="shop", **wishes):
    found = choose_runner(known, scope, **wishes)
    return found and found.id


def test_a_repository_keeps_to_one_runner_and_repositories_spread():
    a, b = runner("a"), runner("b", jobs=1)
    picks = [chosen(a, b, scope=str(n)) for n in range(20)]
    assert picks == [chosen(b, a, scope=str(n)) for n in range(20)]
    assert set(picks) == {"a", "b"}


def test_a_full_runner_is_passed_over_unless_it_holds_the_environment():
    for full, free in ("ab", "ba"):
        known = runner(full, jobs=2), runner(free, jobs=1)
        assert (chosen(*known), chosen(*known, last=full)) == (free, full)
        assert chosen(runner(full, jobs=9), runner(free, jobs=3)) == free


def test_only_a_runner_that_is_online_gets_a_job():
    away = runner("a", status="offline"), runner("b", status="stopping")
    assert (chosen(*away, last="a"), chosen(*away, runner("c"), last="b")) == (None, "c")


def test_an_image_waits_for_a_runner_that_can_run_it():
    plain = runner("a")
    assert chosen(plain, runner("b", runs_images=True), needs_image=True, last="a") == "b"
    assert chosen(plain, runner("b", runs_images=True, status="offline"), needs_image=True) is None
    assert chosen(plain, needs_image=True) == "a"
