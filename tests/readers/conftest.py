import pytest

from tuilab.readers import load


@pytest.fixture
def read(tmp_path):
    """Load text or bytes as a file."""

    def read(content, name="data.csv", **settings):
        path = tmp_path / name
        path.write_bytes(content if isinstance(content, bytes) else content.encode())
        return load(path, **settings)

    return read
