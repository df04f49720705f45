"""What can be told from words alone. Nothing here imports Django."""
