from django.dispatch import Signal

# A note was retired, or reactivated. Sent with ``caller`` and ``note``, under the subject's lock.
retirement_changed = Signal()
