import random

import pytest
from hypothesis import given, settings
from hypothesis import strategies as st

from fde_engine.text import decode
from tests.intake.files import archive, png

PRICE = "Café – “quoted” £15"


@pytest.mark.parametrize(
    "text",
    [
        "",
        "£",
        "a✗|",
        "👩‍💻",
        "| ✓ | ✗ |\n|---|---|\n" * 300,
        "事業計画",
        "Send charset=latin-1 with Café",
        "\x1b[1m✓\x1b[0m",
    ],
    ids=lambda text: ascii(text[:12]),
)
def test_utf8_comes_back_exactly(text):
    assert decode(text.encode()) == text


@settings(deadline=None)
@given(st.text(st.characters(codec="utf-8", exclude_characters="\r\ufeff")))
def test_any_utf8_comes_back_exactly(text):
    assert decode(text.encode()) == text


@pytest.mark.parametrize("encoding", ["utf-8", "utf-16-le", "utf-16-be"])
def test_a_byte_order_mark_is_followed_and_dropped(encoding):
    assert decode(f"\ufeff{PRICE} 計画".encode(encoding)) == f"{PRICE} 計画"


@pytest.mark.parametrize("text", [PRICE, PRICE * 500, "£15", "¿Qué? ¡Sí!", "Größe;5 €"], ids=len)
def test_windows_1252_is_read(text):
    assert decode(text.encode("cp1252")) == text


def test_line_ends_become_lf():
    assert decode(b"one\r\ntwo\rthree\n") == "one\ntwo\nthree\n"


@pytest.mark.parametrize(
    "data",
    [png(), archive({"plan.txt": b"plan"}), random.Random(0).randbytes(1024)],
    ids=["png", "zip", "random"],
)
def test_binary_data_is_not_text(data):
    assert decode(data) is None
