"""Trains the built-in reader. Nothing here is needed to run the server."""
