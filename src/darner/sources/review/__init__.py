"""Reviews pull requests on request, and starts runs for what a review finds."""
