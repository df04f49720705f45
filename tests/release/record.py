"""Writes the current version's files, from a throw-away installation: `make release-files`."""

import gzip
import json
import os
import tempfile

import django
from django.db import transaction
from django.test.utils import setup_test_environment
from django.utils import timezone

from tests.release import releases


def record(release):
    from memoryhub import backups, environment
    from tests.release import reading
    from tests.release.sample import QUESTIONS, Sample
    from tests.transfer.exports import download

    with transaction.atomic():
        sample = Sample()
    api, counts = sample.api, reading.row_counts()
    if empty := [store for store, count in counts.items() if not count]:
        raise SystemExit(f"Give these stores a row in tests/release/sample.py: {empty}")
    release.folder.mkdir(exist_ok=True)
    backups.create(release.backup)
    release.backup.chmod(0o644)
    observed = {
        "at": timezone.now().isoformat(),
        "settings": sorted(environment.known_names),
        "rows": counts,
        "widget": sample.widget,
        "waiting_jobs": [sample.waiting_job],
        "answers": {path: reading.read(api, path) for path in sample.paths()},
    }
    release.export.write_bytes(download(api, "/workspace/export"))
    # Last, since a search counts as a use of what it finds.
    observed["searches"] = [
        {"question": question, "best": reading.search(api, question)[0]} for question in QUESTIONS
    ]
    release.observations.write_text(json.dumps(observed, indent=1) + "\n")
    release.openapi.write_bytes(gzip.compress(reading.schema(api.client).content, mtime=0))


def main():
    for name in [name for name in os.environ if name.startswith("MEMORYHUB_")]:
        del os.environ[name]
    with tempfile.TemporaryDirectory(prefix="memoryhub-release-") as home:
        os.environ.update(
            DJANGO_SETTINGS_MODULE="memoryhub.settings",
            MEMORYHUB_HOME=home,
            MEMORYHUB_SECRET_KEY=releases.SECRET_KEY,
            MEMORYHUB_LOG_LEVEL="warning",
            MEMORYHUB_EMBEDDING_MODEL="off",
            MEMORYHUB_DATABASE_FSYNC="false",
        )
        django.setup()
        setup_test_environment()
        from memoryhub.cli.startup import migrated_database

        with migrated_database():
            record(release := releases.current())
    print(f"Wrote {release.folder}")


if __name__ == "__main__":
    main()
