"""A pull request that brings the till's bug, and a model that finds and fixes it."""

import pytest

from darner.sources.review.working import work_reviews
from tests.kit import till
from tests.kit.delivering import Shop
from tests.kit.linked import poll
from tests.kit.scanning import claim, is_scan, scanner_answers
from tests.kit.working import FILES, fix_the_till

CART = "till/cart.py"
CHANGE = {CART: till.CART}
CRASH = claim(
    CART,
    2,
    rule="unhandled-error",
    title="An item without a quantity crashes the total",
    explanation="`quantity_of` raises KeyError for an item that the README calls valid.",
)
FIXES = {"review_fixes": {"enabled": True, "allow_commit": True}}


class Desk(Shop):
    """`number` is an open pull request from the branch `quantity`, whose head is `head`."""

    def __init__(self, instance, scene, model, **settings):
        self.model = model
        self.head = scene.push("quantity", CHANGE)
        self.number = scene.open_pull("quantity", "Require a quantity")
        super().__init__(instance, scene)
        # Connecting a repository turns review fixes off.
        self.set(**settings)
        self.finds(CRASH)

    def finds(self, *claims):
        scans = scanner_answers(claims)
        self.model.answer = lambda asked: (scans if is_scan(asked) else fix_the_till)(asked)

    def sign_off(self):
        assert self.http.put("/v1/review-sign-off", json={"note": "Assessed."}).status_code == 200

    def ask(self, number=None):
        body = {"project_id": self.project.id, "number": number or self.number}
        return self.http.post("/v1/reviews", json=body)

    def hear(self):
        poll(self.instance)
        work_reviews(self.instance)

    def latest(self):
        return self.http.get(f"/v1/reviews/{self.listed('reviews')[0]['id']}").json()

    def reviewed(self, number=None):
        asked = self.ask(number)
        assert asked.status_code == 202, asked.text
        work_reviews(self.instance)
        return self.http.get(f"/v1/reviews/{asked.json()['id']}").json()

    def fix(self, review, http=None, **body):
        return (http or self.http).post(f"/v1/reviews/{review['id']}/fixes", json=body)

    def posted(self, number=None):
        """darner's reviews of the findings."""
        found = self.scene.reviews(number or self.number)
        return [one for one in found if one.text.startswith("<!-- darner:findings")]


@pytest.fixture
def new_desk(instance, new_scene, model):
    def make(private=True, on=instance, **settings):
        scene = new_scene(FILES | {CART: till.FIXED_CART}, private)
        return Desk(on, scene, model, **FIXES | settings)

    return make


@pytest.fixture
def desk(new_desk):
    return new_desk()
