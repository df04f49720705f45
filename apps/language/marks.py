"""What stands in stored text where words were cut out."""

FORGOTTEN = "[forgotten]"
WITHHELD = "[withheld]"
