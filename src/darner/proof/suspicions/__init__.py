"""What a passing test cannot show, found by reading the patch."""
