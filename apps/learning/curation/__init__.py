"""The third pass: keeps each user's notes few, consistent and about things that exist."""
