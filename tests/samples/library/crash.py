"""Serves the library, and opens the account of a member who has a book out."""

import sys
import threading
from wsgiref.simple_server import make_server

from sentry_file import request, start_sentry

start_sentry(sys.argv[1])

from django.core.management import call_command  # noqa: E402
from library.wsgi import application  # noqa: E402

# isort: split
from lending.models import Book, Member  # noqa: E402

call_command("migrate", verbosity=0)
member = Member.objects.create(name="Reader 204")
for title, borrowed_on, returned_on in [
    ("Middlemarch", "2025-08-04", "2025-08-29"),
    ("Persuasion", "2025-09-12", None),
]:
    book = Book.objects.create(title=title)
    member.loans.create(book=book, borrowed_on=borrowed_on, returned_on=returned_on)

server = make_server("localhost", 8000, application)
threading.Thread(target=server.serve_forever, daemon=True).start()
request(f"http://localhost:8000/members/{member.pk}/")
