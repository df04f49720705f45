from django.conf import settings

from memoryhub.celery import app
from memoryhub.processes.supervisor import Child


def child() -> Child:
    return Child("scheduler", f"{__name__}.run")


def run() -> None:
    schedule = str(settings.DATA_DIR / "beat-schedule")
    app.Beat(schedule=schedule, quiet=True, redirect_stdouts=False, socket_timeout=None).run()
