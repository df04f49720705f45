"""Fixes that worked, each worded with its error so that the error finds it again."""
