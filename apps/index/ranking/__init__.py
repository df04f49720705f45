"""Ranking as plain NumPy: no Django, no database and no text beyond the query."""
