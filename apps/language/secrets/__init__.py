"""Find and mask secrets, so that none is stored or sent to a model.

Every pattern is bounded or possessive, which keeps the time linear in the length of the text.
"""

from .dialogue import Dialogue, may_be_an_answer
from .masking import find_secret, mask_secrets

__all__ = ["Dialogue", "find_secret", "mask_secrets", "may_be_an_answer"]
