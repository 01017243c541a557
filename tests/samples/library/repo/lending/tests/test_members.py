from django.test import TestCase

from lending.models import Book, Member


class MemberTests(TestCase):
    def setUp(self):
        self.client.raise_request_exception = False
        self.member = Member.objects.create(name="Reader 17")

    def lend(self, title, borrowed_on, returned_on=None):
        book = Book.objects.create(title=title)
        self.member.loans.create(book=book, borrowed_on=borrowed_on, returned_on=returned_on)

    def account(self):
        response = self.client.get(f"/members/{self.member.pk}/")
        self.assertEqual(response.status_code, 200)
        return response.json()

    def test_a_new_member_has_no_loans(self):
        self.assertEqual(self.account(), {"name": "Reader 17", "on_loan": [], "last_return": None})

    def test_the_last_return_shows_its_fee(self):
        self.lend("Emma", "2025-01-02", "2025-01-10")
        self.lend("Walden", "2025-02-01", "2025-02-25")

        self.assertEqual(self.account()["last_return"], {"title": "Walden", "fee_cents": 60})

    def test_a_fee_is_capped(self):
        self.lend("Emma", "2024-01-02", "2025-01-10")

        self.assertEqual(self.account()["last_return"]["fee_cents"], 500)
