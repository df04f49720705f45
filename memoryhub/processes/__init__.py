"""The long-running processes, and the supervisor that runs them all on one machine."""
