"""One round of any strategy, with its interval and health checks. `replay` and `Monitor` both run on it."""
