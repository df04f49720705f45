"""Claude Code's hooks. They run on every prompt, so they import only the standard library."""
