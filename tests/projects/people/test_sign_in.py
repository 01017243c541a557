import math

import pytest
from sqlalchemy import func, select

from darner.projects.access import Role
from darner.projects.people.members import add_member, remove_member
from darner.projects.people.minting import mint_token, tokens_of
from darner.projects.people.revoking import revoke_token
from darner.projects.people.sign_in import (
    found_instance,
    machine_token,
    member_link,
    new_link,
    redeem,
)
from darner.projects.people.tokens import identify
from darner.records.problem import Problem
from darner.records.refusals import Conflict, Forbidden, NotFound, Unauthenticated
from darner.records.times import DAY
from darner.redaction.redactor import Redactor
from darner.store.tables.projects import sign_in_links, tokens
from tests.kit.instances import make_project, personal_token, project_token


def caller_of(instance, token):
    with instance.database.read() as connection:
        return identify(connection, token, instance.now())


def use(instance, link):
    with instance.database.write() as connection:
        return redeem(connection, link.url.partition("=")[2], "laptop", instance.now())[1]


def invite(instance, token, project, name, role=Role.VIEWER):
    caller = caller_of(instance, token)
    with instance.database.write() as connection:
        member, _ = add_member(connection, caller, project.id, name, role, instance.now())
        return member_link(instance, connection, caller, project.id, member.id)


def mint(instance, token, **options):
    caller = caller_of(instance, token)
    with instance.database.write() as connection:
        return mint_token(connection, caller, "new", instance.now(), **options)


def test_the_first_start_alone_gives_a_link_and_it_works_once(any_instance):
    link = found_instance(any_instance)
    assert found_instance(any_instance) is None
    with any_instance.database.read() as connection:
        assert link.url.partition("=")[2] not in str(
            connection.execute(select(sign_in_links)).all()
        )
    owner = caller_of(any_instance, use(any_instance, link))
    assert owner.operator and owner.in_person
    with pytest.raises(Unauthenticated):
        use(any_instance, link)


def test_a_link_and_its_sign_in_expire(instance):
    token = use(instance, found_instance(instance))
    link = invite(instance, token, make_project(instance), "ana")
    instance.now.advance(DAY)
    with pytest.raises(Unauthenticated):
        use(instance, link)
    instance.now.advance(89 * DAY)
    with pytest.raises(Unauthenticated):
        caller_of(instance, token)


def test_a_new_link_replaces_the_unused_one(any_instance):
    owner, project = personal_token(any_instance), make_project(any_instance)
    first, second = (invite(any_instance, owner, project, "ana") for _ in range(2))
    with pytest.raises(Unauthenticated):
        use(any_instance, first)
    assert caller_of(any_instance, use(any_instance, second)).name == "ana"


def test_a_link_from_a_projects_owner_never_opens_the_persons_other_projects(any_instance):
    instance = any_instance
    shop, bank, later = (make_project(instance, name) for name in ("shop", "bank", "later"))
    operator, shopkeeper = personal_token(instance), personal_token(instance, shop)
    anas_own = use(instance, invite(instance, operator, bank, "ana", Role.OWNER))
    kept = use(instance, invite(instance, shopkeeper, shop, "ana"))
    invite(instance, operator, later, "ana")
    caller = caller_of(instance, kept)
    with instance.database.write() as connection:
        relinked = new_link(instance, connection, caller, None)
    for token in (kept, mint(instance, kept)[1], use(instance, relinked)):
        assert caller_of(instance, token).roles == {shop.id: Role.VIEWER}
    anas = caller_of(instance, anas_own)
    assert set(anas.roles) == {shop.id, bank.id, later.id}
    with instance.database.write() as connection:
        assert anas.token_id not in [
            one.id for one in tokens_of(connection, caller, instance.now())
        ]
        with pytest.raises(NotFound):
            revoke_token(connection, caller, anas.token_id, instance.now())


def test_nobody_but_the_instances_owner_gets_a_link_in_their_name(instance):
    found_instance(instance)
    shop = make_project(instance)
    shopkeeper = personal_token(instance, shop)
    with pytest.raises(Conflict):
        invite(instance, shopkeeper, shop, "owner")
    with instance.database.write() as connection, pytest.raises(Forbidden):
        new_link(instance, connection, caller_of(instance, shopkeeper), "owner")


def test_a_removed_members_token_stays_dead_when_the_name_returns(any_instance):
    owner, shop = personal_token(any_instance), make_project(any_instance)
    token = use(any_instance, invite(any_instance, owner, shop, "ana"))
    caller, ana = caller_of(any_instance, owner), caller_of(any_instance, token).person_id
    with any_instance.database.write() as connection:
        remove_member(connection, caller, shop.id, ana, any_instance.now())
    invite(any_instance, owner, shop, "ana")
    with pytest.raises(Unauthenticated):
        caller_of(any_instance, token)


def test_no_token_or_link_outlives_the_token_that_made_it(instance):
    shop = make_project(instance)
    short, token = mint(instance, personal_token(instance), days=2)
    assert mint(instance, token)[0].expires_at == short.expires_at
    for days in (3, math.inf):
        with pytest.raises(Forbidden, match="outlive"):
            mint(instance, token, days=days, project_id=shop.id)
    invited = use(instance, invite(instance, token, shop, "ana", Role.OWNER))
    assert caller_of(instance, invited).horizon == short.expires_at


def test_no_token_makes_a_stronger_one(instance):
    shop = make_project(instance)
    for weak in (
        project_token(instance, shop),
        personal_token(instance, expires=False),
        personal_token(instance, read_only=True),
    ):
        for project_id in (None, shop.id):
            with pytest.raises(Forbidden):
                mint(instance, weak, project_id=project_id)
    with pytest.raises(Forbidden):
        mint(instance, personal_token(instance, shop, "maintainer"), project_id=shop.id)
    with pytest.raises(NotFound):
        mint(instance, personal_token(instance, shop), project_id=make_project(instance, "bank").id)


def test_only_a_full_project_token_is_trusted_with_deploys(instance):
    shop, owner = make_project(instance), personal_token(instance)
    token = mint(instance, owner, project_id=shop.id, trusted_deploys=True)[1]
    assert caller_of(instance, token).trusted_deploys
    for options in ({}, {"project_id": shop.id, "read_only": True}):
        with pytest.raises(Problem, match="trusted with deploys"):
            mint(instance, owner, trusted_deploys=True, **options)


def test_the_machines_sign_in_is_kept_then_renewed_and_never_piles_up(any_instance):
    instance = any_instance
    found_instance(instance)
    token = machine_token(instance, "")
    assert machine_token(instance, token) == token
    for _ in range(20):
        instance.now.advance(8 * DAY)
        earlier, token = token, machine_token(instance, token)
        assert caller_of(instance, earlier).operator and caller_of(instance, token).operator
        with instance.database.read() as connection:
            assert connection.scalar(select(func.count(tokens.c.id))) <= 2


def test_the_machines_sign_in_can_make_a_lasting_token_and_passes_that_power_to_none(instance):
    found_instance(instance)
    machine = machine_token(instance, "")
    assert mint(instance, machine, days=math.inf)[0].expires_at is None
    with pytest.raises(Forbidden):
        mint(instance, mint(instance, machine)[1], days=math.inf)


def test_tokens_and_links_are_hidden_wherever_they_stand(instance, cache):
    code, token = found_instance(instance).url.partition("=")[2], personal_token(instance)
    redactor = Redactor(cache=cache)
    for secret in (code, token):
        assert secret not in redactor.text(f"saw {secret} here")
        assert redactor.holds_secret(f"x = '{secret}'")
