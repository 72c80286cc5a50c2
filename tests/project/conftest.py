import sys

import pytest

from support.installing import TOP, uv


@pytest.fixture(scope="session")
def wheel(tmp_path_factory):
    """Built from the sdist, as a release is."""
    folder = tmp_path_factory.mktemp("dist")
    uv("build", "--python", sys.executable, "--out-dir", folder, TOP)
    return next(folder.glob("*.whl"))
