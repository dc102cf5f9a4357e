import pytest
from PySide6.QtCore import QSettings

from foveate_app import theme
from user import User


@pytest.fixture(scope="session")
def themed(qapp):
    qapp.setOrganizationName("Foveate tests")
    theme.apply()


@pytest.fixture
def user(themed, qtbot, tmp_path, monkeypatch):
    monkeypatch.setenv("XDG_DATA_HOME", str(tmp_path / "data"))
    QSettings.setDefaultFormat(QSettings.Format.IniFormat)
    QSettings.setPath(
        QSettings.Format.IniFormat, QSettings.Scope.UserScope, str(tmp_path / "settings")
    )
    user = User(qtbot, tmp_path)
    yield user
    user.leave()
