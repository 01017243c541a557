from datetime import timedelta

LOAN_PERIOD = timedelta(days=21)
CENTS_PER_DAY = 20
MOST_CENTS = 500


def due_on(loan):
    return loan.borrowed_on + LOAN_PERIOD


def late_fee(loan):
    days_late = (loan.returned_on - due_on(loan)).days
    return min(max(days_late, 0) * CENTS_PER_DAY, MOST_CENTS)
