"""A module for each format. Its `read` takes the bytes or decoded text and yields blocks."""
