"""Code Quality: scans what production deploys change, and makes issues of the findings."""
