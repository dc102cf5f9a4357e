import pytest

from foveate_app import theme
from foveate_app.places import keep_all_in
from user import User


@pytest.fixture(scope="session")
def themed(qapp):
    qapp.setOrganizationName("Foveate tests")
    theme.apply()


@pytest.fixture
def user(themed, qtbot, tmp_path):
    keep_all_in(tmp_path / "own")
    user = User(qtbot, tmp_path)
    yield user
    user.leave()
