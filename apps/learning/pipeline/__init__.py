"""An extractor proposes; this package checks each proposal and applies those that pass."""
