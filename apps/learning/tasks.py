from apps.core import jobs
from apps.learning.pipeline import after_turn

jobs.handler("learning.after_turn")(after_turn.run)
