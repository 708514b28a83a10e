import pytest

import tuilab


@pytest.fixture(scope="session")
def cars():
    return tuilab.load("autompg")


@pytest.fixture(autouse=True)
def home(tmp_path, monkeypatch):
    monkeypatch.setenv("TUILAB_HOME", str(tmp_path / "home"))
    return tmp_path / "home"
