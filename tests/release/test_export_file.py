from datetime import datetime

import time_machine

from tests.release import reading
from tests.transfer.exports import comparable, download, file_of, lines_of, upload


def test_a_releases_export_imports_whole(release, api, settings, tmp_path):
    settings.MEDIA_ROOT, settings.EMBEDDING_MODEL = tmp_path, "off"
    export = release.export.read_bytes()

    with time_machine.travel(datetime.fromisoformat(release.observed["at"])):
        imported = upload(api, "/workspace/import", export).json()
        again = reading.export_as_known_to(export, download(api, "/workspace/export"))

        assert imported["added"] == lines_of(export)[0]["counts"]
        assert comparable(file_of(again)) == comparable(export)
        for search in release.observed["searches"]:
            assert reading.finds(api, search)
