import pytest

from fde_engine.intake import ocr


@pytest.fixture
def without_tesseract(monkeypatch, tmp_path):
    monkeypatch.setenv("PATH", str(tmp_path))


@pytest.fixture
def with_tesseract():
    if not ocr.is_installed():
        pytest.skip("tesseract is not installed")
