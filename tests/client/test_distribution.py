import subprocess
import sys
import zipfile

import pytest
from hatchling.builders.wheel import WheelBuilder

from memoryhub_client import AuthenticationError, Memoryhub
from tests.support.server import ROOT

IMPORT = """
import sys, memoryhub_client
assert ".whl" in memoryhub_client.__file__
assert not {"django", "memoryhub", "langgraph"} & set(sys.modules)
"""


def test_the_wheel_is_typed_and_stands_alone(tmp_path):
    (wheel,) = WheelBuilder(str(ROOT / "client")).build(
        directory=str(tmp_path), versions=["standard"]
    )

    assert "memoryhub_client/py.typed" in zipfile.ZipFile(wheel).namelist()
    subprocess.run([sys.executable, "-c", IMPORT], env={"PYTHONPATH": wheel}, check=True)


@pytest.mark.parametrize("key", ["", "two\nlines"])
def test_a_bad_key_does_not_fall_back_to_the_environment(monkeypatch, dead_url, key):
    monkeypatch.setenv("MEMORYHUB_API_KEY", "another")

    with pytest.raises(AuthenticationError, match="MEMORYHUB_API_KEY"):
        Memoryhub(dead_url, key)
