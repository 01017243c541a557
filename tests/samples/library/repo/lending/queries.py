from lending.models import Book


def books_about(subject):
    return Book.objects.filter(subjects__contains=[subject]).order_by("title")


def open_loans(member):
    return member.loans.filter(returned_on=None).select_related("book").order_by("borrowed_on")


def latest_return(member):
    return member.loans.select_related("book").order_by("-returned_on").first()
