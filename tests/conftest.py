import pytest
from hypothesis import settings

settings.register_profile("seeded", derandomize=True, deadline=None, database=None, max_examples=100)
settings.load_profile("seeded")


@pytest.fixture(autouse=True)
def home(tmp_path, monkeypatch):
    """Keeps every test away from the real settings, saves and mods."""
    monkeypatch.setenv("HEXFARER_HOME", str(tmp_path / "home"))
    return tmp_path / "home"
