"""Takes reports from Slack, and tells each thread what came of its report."""
