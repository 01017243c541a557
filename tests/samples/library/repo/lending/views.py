from django.http import JsonResponse
from django.shortcuts import get_object_or_404
from django.views.decorators.http import require_GET

from lending import fees, queries
from lending.models import Member


@require_GET
def books(request):
    found = queries.books_about(request.GET.get("subject", ""))
    return JsonResponse({"books": [book.title for book in found]})


@require_GET
def member(request, member_id):
    found = get_object_or_404(Member, pk=member_id)
    on_loan = [
        {"title": loan.book.title, "due_on": fees.due_on(loan)}
        for loan in queries.open_loans(found)
    ]
    last_return = None
    if loan := queries.latest_return(found):
        last_return = {"title": loan.book.title, "fee_cents": fees.late_fee(loan)}
    return JsonResponse({"name": found.name, "on_loan": on_loan, "last_return": last_return})
