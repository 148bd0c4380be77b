import pytest

from mempalace import Palace
from mempalace.background import Background


@pytest.fixture(scope="module")
def open_palace(tmp_path_factory, model):
    """Opens empty palaces that last for a module. Vectors are made only on request."""
    opened = []

    def open_one():
        folder = tmp_path_factory.mktemp("recall")
        with pytest.MonkeyPatch.context() as environment:
            environment.setenv("MEMPALACE_CONFIG_DIR", str(folder))
            opened.append(Palace(folder / "palace"))
        return opened[-1]

    with pytest.MonkeyPatch.context() as patch:
        patch.setattr(Background, "wake", lambda self, work: None)
        yield open_one
        for palace in opened:
            palace.close()


@pytest.fixture(scope="module")
def shared_palace(open_palace):
    return open_palace()
