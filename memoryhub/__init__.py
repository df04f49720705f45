"""The project package: settings, entry points and the embedded database."""
