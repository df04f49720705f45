from enum import StrEnum


class Reason(StrEnum):
    PASSWORD_PROTECTED = "password_protected"
    NO_TEXT = "no_text"
    DAMAGED = "damaged"
    UNSUPPORTED = "unsupported"
    EMPTY = "empty"
    TOO_LARGE = "too_large"
    TOO_SLOW = "too_slow"


ADVICE = {
    Reason.PASSWORD_PROTECTED: (
        "The file is password-protected. Save a copy without the password and upload that."
    ),
    Reason.NO_TEXT: (
        "The file holds only pictures, and text recognition (OCR) read no text in them. "
        "Upload a sharper scan, or the file that it was printed from."
    ),
    Reason.DAMAGED: (
        "The file is damaged or incomplete. Check that it opens, save it again and upload that."
    ),
    Reason.UNSUPPORTED: (
        "This kind of file is unsupported. Save it as PDF, DOCX, PPTX, XLSX, HTML or text. "
        "If it is text already, state its encoding."
    ),
    Reason.EMPTY: "The file is empty: it has no text. Check that you chose the right one.",
    Reason.TOO_LARGE: "The file is too large: {limit}. Split it into smaller files.",
    Reason.TOO_SLOW: "Reading the file took longer than {limit}. Split it into smaller files.",
}


class ParseError(Exception):
    """Why a file cannot be read. The message never holds anything from the file."""

    def __init__(self, reason: Reason, limit: str = "") -> None:
        super().__init__(ADVICE[reason].format(limit=limit))
        self.reason = reason
        self.limit = limit
