import pytest

from tests.release import releases


@pytest.fixture(scope="module", params=releases.recorded(), ids=lambda release: release.version)
def release(request):
    return request.param
