from django.dispatch import Signal

# Someone gave a field another value. Sent with ``caller``, ``row`` and ``at``, under the lock.
value_corrected = Signal()
