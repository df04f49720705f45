class StartupError(Exception):
    """Something the operator must fix. The message is one line and says how."""
