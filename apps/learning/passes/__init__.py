"""The jobs that read a thread, and hand what they find to ``memories`` to decide and commit."""
