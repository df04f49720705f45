from collections.abc import Mapping
from typing import IO, Any

from rest_framework.parsers import DataAndFiles, MultiPartParser

from apps.core.errors import Invalid
from apps.core.limits import KIB
from apps.knowledge import services

ROOM_FOR_OTHER_FIELDS = 64 * KIB


class UploadParser(MultiPartParser):
    """Refuses an upload that is over the limit before reading any of it."""

    def check_size(self, size: int) -> None:
        services.check_upload_size(size)

    def parse(
        self,
        stream: IO[Any],
        media_type: str | None = None,
        parser_context: Mapping[str, Any] | None = None,
    ) -> "DataAndFiles[Any, Any]":
        request = (parser_context or {})["request"]
        self.check_size(int(request.META["CONTENT_LENGTH"]) - ROOM_FOR_OTHER_FIELDS)
        form = super().parse(stream, media_type, parser_context)
        # DRF takes the last of two values and reads a blank as absent; either could drop a file
        # or change whose it is.
        for name, values in [*form.data.lists(), *form.files.lists()]:
            if len(values) > 1 or values == [""]:
                raise Invalid(f"'{name[:64]}' takes one value, which may not be blank.")
        return form
