from dataclasses import dataclass

MIB = 1024 * 1024


@dataclass(frozen=True)
class Limits:
    seconds: int = 120
    unpacked_bytes: int = 500 * MIB
    memory_bytes: int = 2048 * MIB
    characters: int = 20_000_000
    ocr_pages: int = 300
    ocr_page_seconds: float = 30  # of processor time, so that a busy machine reads the same pages


@dataclass(frozen=True)
class Location:
    """Where in its document a piece of text stands."""

    page: int | None = None
    slide: int | None = None
    sheet: str = ""
    heading: str = ""
    ocr: bool = False

    def __str__(self) -> str:
        parts = (
            self.page and f"page {self.page}",
            self.slide and f"slide {self.slide}",
            self.sheet and f"sheet {self.sheet}",
            self.heading,
            self.ocr and "read by OCR",
        )
        return ", ".join(part for part in parts if part)


@dataclass(frozen=True)
class Passage:
    text: str
    location: Location


@dataclass(frozen=True)
class Parsed:
    format: str
    text: str
    passages: list[Passage]
    had_secrets: bool = False
    warning: str = ""
    unread_scans: int = 0  # pages left out because of the limit on OCR
