import os
import threading

import pytest
from hypothesis import settings

from foveate_app.system_check import obstacle

os.environ.setdefault("QT_QPA_PLATFORM", "offscreen")
if problem := obstacle():
    raise pytest.UsageError(problem)

settings.register_profile("quick", max_examples=40, derandomize=True, deadline=None, database=None)
settings.load_profile("quick")


@pytest.fixture(autouse=True)
def no_leaked_threads():
    yield
    assert [each.name for each in threading.enumerate() if each.name.startswith("foveate")] == []
