import pytest
from celery.beat import ScheduleEntry
from django.conf import settings
from kombu.exceptions import OperationalError

from memoryhub import database
from memoryhub.broker.scheduler import Scheduler
from memoryhub.celery import app


@pytest.fixture
def broker(db):
    with app.connection_for_write() as connection:
        connection.default_channel.queue_purge("default")
        yield connection


def test_every_periodic_task_exists():
    app.loader.import_default_modules()
    scheduled = {entry["task"] for entry in settings.CELERY_BEAT_SCHEDULE.values()}
    assert scheduled <= set(app.tasks)


def test_periodic_tasks_do_not_pile_up(broker):
    scheduler = Scheduler(app, lazy=True)
    for name in ["first", "second"] * 3:
        entry = ScheduleEntry(name, "broker.ping", args=[name], schedule=1, app=app)
        scheduler.apply_async(entry, advance=False)

    assert broker.default_channel.queue_purge("default") == 2


def test_publishing_raises_when_the_database_is_away(db, settings, tmp_path):
    settings.DATABASE_PARAMETERS = database.parameters() | {"host": str(tmp_path)}
    with pytest.raises(OperationalError), app.connection_for_write() as connection:
        app.send_task("broker.ping", ["token"], connection=connection)
