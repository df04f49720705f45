from tests.privacy.conftest import (  # noqa: F401
    _keywords_only,
    _own_files,
    committed,
    learn,
    plant,
    stored_files,
    talk,
)
