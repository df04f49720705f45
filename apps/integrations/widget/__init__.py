"""Chat for people without a key: the public page and the two widgets."""
