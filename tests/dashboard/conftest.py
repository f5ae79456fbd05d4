import pytest

from tests.dashboard.support import Staff


@pytest.fixture
def staff(api, monkeypatch):
    """Makes a member of staff. `staff(harbour="viewer")` gives roles by world."""
    # Django's client would reconnect the handler that `http` took off, and `api` would lose its connection.
    monkeypatch.setattr("django.test.client.close_old_connections", lambda **_: None)
    return Staff.hire


@pytest.fixture
def reviewer(staff):
    return staff(harbour="reviewer")


@pytest.fixture
def admin(staff):
    return staff(harbour="admin")
