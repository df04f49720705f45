"""Installs a package of this checkout as users get it, beside the dependencies that we have."""

import subprocess
import sys

from hatchling.builders.wheel import WheelBuilder


def install(project, folder):
    (wheel,) = WheelBuilder(str(project)).build(directory=str(folder), versions=["standard"])
    target = folder / "installed"
    options = ["--no-index", "--no-deps", "--no-compile", "--target", target]
    subprocess.run([sys.executable, "-m", "pip", "install", *options, wheel], check=True)
    return target
