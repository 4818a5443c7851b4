import pytest

from fde_engine.errors import FdeError
from fde_engine.intake.extract import extract
from fde_engine.intake.extraction import ReadOptions

TEXTS = {"shift_jis": "価格と数量\n", "gbk": "价格和数量\n", "cp1254": "Fiyatı altmış beş\n", "cp1251": "Цена\n"}


@pytest.mark.parametrize("encoding", TEXTS)
def test_a_code_page_is_never_assumed_in_silence_and_can_be_named(encoding):
    data = TEXTS[encoding].replace("\n", "\r\n").encode(encoding)
    (warning,) = extract("a.txt", data).warnings
    assert "Windows-1252" in warning and "--encoding" in warning
    named = extract("a.txt", data, ReadOptions(encoding))
    assert (named.text, named.warnings) == (TEXTS[encoding], ())


@pytest.mark.parametrize("saved_as", ["utf-8", "utf-8-sig", "utf-16"])
def test_a_unicode_file_stays_unicode(saved_as):
    assert extract("a.txt", "Café".encode(saved_as), ReadOptions("gbk")).text == "Café"


def test_utf_16_without_a_mark_can_be_named():
    assert extract("a.txt", "Plan".encode("utf-16-le"), ReadOptions("utf-16-le")).text == "Plan"


def test_an_encoding_that_does_not_fit_is_refused():
    with pytest.raises(FdeError, match=r"a\.txt: it is not text in shift_jis"):
        extract("a.txt", "Café".encode("cp1252"), ReadOptions("shift_jis"))
