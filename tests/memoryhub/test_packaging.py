import subprocess
import sys
import zipfile

from hatchling.builders.wheel import WheelBuilder

from tests.support.server import ROOT


def test_the_wheel_carries_code_templates_and_static_files(tmp_path):
    (wheel,) = WheelBuilder(str(ROOT)).build(directory=str(tmp_path), versions=["standard"])
    packed = set(zipfile.ZipFile(wheel).namelist())

    for folder, prefix in [("templates", "memoryhub/"), ("static", "memoryhub/"), ("apps", "")]:
        files = [path for path in (ROOT / folder).rglob("*.*") if path.suffix != ".pyc"]
        assert files
        assert {f"{prefix}{path.relative_to(ROOT)}" for path in files} <= packed


def test_the_command_line_loads_without_django():
    script = "import sys, memoryhub.cli; sys.exit('django' in sys.modules)"
    assert subprocess.run([sys.executable, "-c", script], cwd=ROOT).returncode == 0
