"""A sandbox on another machine: calls pass from workers through the database to runners."""
