from django.test import TestCase

from lending.models import Book


class BookTests(TestCase):
    def test_books_are_found_by_subject(self):
        Book.objects.create(title="Walden", subjects=["nature", "essays"])
        Book.objects.create(title="Emma", subjects=["fiction"])

        response = self.client.get("/books/", {"subject": "nature"})

        self.assertEqual(response.json(), {"books": ["Walden"]})
