import pytest
from ascemu.tools.bench import Bench


@pytest.fixture
def bench():
    return Bench("950pr")
