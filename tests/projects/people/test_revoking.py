import pytest
from sqlalchemy import select

from darner.projects.people.revoking import forget_expired
from darner.projects.people.tokens import identify, issue_token
from darner.records.times import DAY
from darner.store.tables.projects import tokens
from tests.kit.instances import api, make_project, personal_token


class Holder:
    """Of a token."""

    def __init__(self, http, token):
        self._http, self.token = http, token
        me = self.call("GET", "/me").json()
        self.id, self.person_id = me["token"]["id"], me["person_id"]

    def call(self, method, path, body=None, **query):
        headers = {"Authorization": f"Bearer {self.token}"}
        return self._http.request(method, f"/v1{path}", json=body, params=query, headers=headers)

    @property
    def works(self):
        return self.call("GET", "/me").is_success

    def mint(self, name, **options):
        made = self.call("POST", "/tokens", {"name": name, **options})
        return Holder(self._http, made.json()["token"])

    def add(self, project, name, role="owner"):
        member = {"project_id": project.id, "name": name, "role": role}
        return self.call("PUT", "/members", member).json()

    def use(self, added):
        """None if the link is dead."""
        used = self.call("POST", "/sign-in", {"code": added["link"]["url"].partition("=")[2]})
        return Holder(self._http, used.json()["token"]) if used.is_success else None

    def revoke(self, other, **query):
        return self.call("DELETE", f"/tokens/{other.id}", **query)


def ended(answer):
    return {token["id"] for token in answer["also_revoked"]}


@pytest.fixture
def operator(any_instance):
    return Holder(api(any_instance), personal_token(any_instance))


def test_a_revoked_token_takes_with_it_all_that_it_made(any_instance, operator):
    shop, stolen, other = make_project(any_instance), operator.mint("old"), operator.mint("new")
    step = stolen.mint("step")
    made = [step.mint("ci", project_id=shop.id), step.use(step.add(shop, "eve"))]
    unused = step.add(shop, "mallory")
    assert step.revoke(step, keep_made=True).json() == {"also_revoked": []}
    assert not step.works and all(one.works for one in made)
    assert operator.revoke(step).status_code == 404

    assert ended(operator.revoke(stolen).json()) == {one.id for one in made}
    assert not any(one.works for one in (stolen, *made)) and not operator.use(unused)
    assert other.works


def test_revoking_the_token_that_made_ones_own_signs_nobody_out(operator):
    laptop = operator.mint("laptop")
    script = laptop.mint("script")
    assert not ended(laptop.revoke(operator).json())
    assert (operator.works, laptop.works, script.works) == (False, True, True)


@pytest.mark.parametrize("role", [None, "maintainer"])
def test_what_an_owner_granted_ends_with_their_ownership(any_instance, operator, role):
    shop, bank = make_project(any_instance), make_project(any_instance, "bank")
    operator.add(bank, "ana")
    ana = operator.use(operator.add(shop, "ana"))
    alias = ana.use(ana.add(shop, "bo"))
    granted = [alias, ana.mint("ci", project_id=shop.id), alias.mint("ci", project_id=shop.id)]
    kept = [ana, ana.mint("own"), ana.mint("ci", project_id=bank.id)]
    unused = ana.add(shop, "cy")
    assert not ended(operator.add(shop, "ana"))
    if role:
        answer = operator.add(shop, "ana", role)
    else:
        answer = operator.call("DELETE", f"/members/{ana.person_id}", project_id=shop.id).json()
    assert ended(answer) == {one.id for one in granted}
    assert not any(one.works for one in granted) and not operator.use(unused)
    assert all(one.works for one in kept)


def test_a_long_chain_of_tokens_is_no_shelter(any_instance, operator):
    first = operator.mint("first")
    maker = first.id
    with any_instance.database.write() as connection:
        for _ in range(1100):
            maker, _ = issue_token(connection, "t", 0, person_id=first.person_id, made_by=maker)
    assert len(ended(operator.revoke(first).json())) == 1100


def test_an_expired_token_is_forgotten_once_nothing_that_it_made_is_left(any_instance, operator):
    operator.mint("brief", days=1)
    step = operator.mint("step")
    last = step.mint("last")
    step.revoke(step, keep_made=True)
    any_instance.now.advance(2 * DAY)
    with any_instance.database.write() as connection:
        forget_expired(connection, any_instance.now())
        assert identify(connection, last.token, any_instance.now())
        names = set(connection.scalars(select(tokens.c.name)))
    assert names == {"test", "step", "last"}
