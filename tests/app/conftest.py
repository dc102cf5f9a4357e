import pytest
from PySide6.QtCore import QSettings

from foveate_app import theme
from foveate_app.window import Window
from user import User


@pytest.fixture(scope="session")
def themed(qapp):
    qapp.setOrganizationName("Foveate tests")
    theme.apply(qapp)


@pytest.fixture
def user(themed, qtbot, tmp_path):
    QSettings.setDefaultFormat(QSettings.Format.IniFormat)
    QSettings.setPath(
        QSettings.Format.IniFormat, QSettings.Scope.UserScope, str(tmp_path / "settings")
    )
    window = Window()
    window.resize(1300, 720)
    window.show()
    user = User(window, qtbot, tmp_path)
    user.return_to_window()
    yield user
    window.tasks.cancel_all()
    qtbot.waitUntil(lambda: not window.tasks.running, timeout=60_000)
    window.hide()
    window.deleteLater()
