"""Properties of reading a posted form."""

import asyncio
import tempfile
from pathlib import Path
from urllib.parse import urlencode

import httpx
from hypothesis import given
from hypothesis import strategies as st
from starlette.requests import Request

from fde_engine import limits
from fde_engine.web.posted_form import read_post
from tests.strategies import few_examples, made_of

URL_ENCODED, MULTIPART = "application/x-www-form-urlencoded", "multipart/form-data; boundary=edge"


def posted(body, kind, folder, size=1000):
    chunks = [body[start : start + size] for start in range(0, len(body), size)]

    async def receive():
        return {"type": "http.request", "body": chunks.pop(0) if chunks else b"", "more_body": bool(chunks)}

    request = Request({"type": "http", "headers": [(b"content-type", kind.encode())]}, receive)
    return asyncio.run(read_post(request, Path(folder), takes_files=True))


@few_examples
@given(
    made_of("a", "é", "\n", "&", "=", "+", "%", "--", '"'), made_of("..", "/", "\\", "a", " ", "é"), st.integers(1, 99)
)
def test_a_post_in_any_chunks_gives_back_what_was_typed_and_keeps_its_file_in_the_folder(typed, name, size):
    note = {"note": typed.replace("\n", "\r\n")}
    files = {"files": (f"a{name}", b"\r\n--edg")}
    sent = httpx.Request("POST", "http://127.0.0.1", data=note, files=files, headers={"content-type": MULTIPART})
    with tempfile.TemporaryDirectory() as folder:
        form = posted(sent.read(), MULTIPART, folder, size).form
        (file,) = form.files["files"]
        assert file.resolve().parent == Path(folder, "uploads/0").resolve() and file.read_bytes() == b"\r\n--edg"
        assert (
            form.fields == posted(urlencode(note).encode(), URL_ENCODED, folder, size).form.fields == {"note": [typed]}
        )


@few_examples
@given(made_of("--edge", "--", "\r\n", "Content-Disposition: form-data", '; name="a"', '; filename="b"', "é", ":"))
def test_any_post_is_refused_or_read(body):
    with tempfile.TemporaryDirectory() as folder:
        post = posted(f"--edge\r\n{body}".encode(), MULTIPART, folder)
    assert bool(post.refusal) != bool(post.fingerprint)


def test_a_post_may_have_500_fields_and_no_more(tmp_path):
    def refusal(count):
        return posted(urlencode([("a", "b")] * count).encode(), URL_ENCODED, tmp_path).refusal

    assert not refusal(limits.POST_FIELDS) and refusal(limits.POST_FIELDS + 1)
