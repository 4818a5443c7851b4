"""Recordings: kept unheard by default, sent to a loopback endpoint when one is named, or heard by a real model."""

import email
import json
import os
import subprocess
import threading
from http.server import BaseHTTPRequestHandler, HTTPServer

import pytest

from fde_engine.documents.turns import Turn, read_turns

SOUND = b"RIFF\0\0\0\0WAVE"


class Handler(BaseHTTPRequestHandler):
    def do_POST(self):
        body = self.rfile.read(int(self.headers["Content-Length"]))
        form = email.message_from_bytes(f"Content-Type: {self.headers['Content-Type']}\r\n\r\n".encode() + body)
        fields = {
            part.get_param("name", header="content-disposition"): part.get_payload(decode=True)
            for part in form.get_payload()
        }
        self.server.requests.append((self.path, self.headers["Authorization"], fields))
        self.send_response(self.server.status)
        self.end_headers()
        self.wfile.write(json.dumps(self.server.reply).encode())

    def log_message(self, *arguments):
        pass


@pytest.fixture
def endpoint(fde):
    with HTTPServer(("127.0.0.1", 0), Handler) as server:
        server.requests, server.status, server.reply = [], 200, {"text": "It costs $9."}
        server.url = f"http://127.0.0.1:{server.server_port}/v1"
        server.settings = {"FDE_TRANSCRIPTION_ENDPOINT": server.url, "FDE_TRANSCRIPTION_MODEL": "ears"}
        threading.Thread(target=server.serve_forever, args=(0.01,), daemon=True).start()
        fde.write("call.wav", SOUND)
        yield server
        server.shutdown()


def test_a_recording_is_sent_only_to_an_endpoint_that_is_named_for_it(fde, endpoint):
    fde.env |= {"FDE_ENDPOINT": endpoint.url, "OPENAI_BASE_URL": endpoint.url, "OPENAI_API_KEY": "for-others"}
    done = fde("init", "acme", "--from", "call.wav")
    assert "kept without being transcribed" in done.err and endpoint.requests == []
    assert "Have the client confirm them" in fde("add", "acme", "call.wav", **endpoint.settings).err
    assert "Nothing was added" in fde("add", "acme", "call.wav", **endpoint.settings).out
    fields = {"model": b"ears", "response_format": b"json", "file": SOUND}
    assert endpoint.requests == [("/v1/audio/transcriptions", None, fields)]
    assert read_turns(fde.read("fde/acme/intake/call.wav.md")) == [Turn("", "", "It costs $9.", machine_heard=True)]


def test_segments_give_speakers_and_times_and_each_figure_is_marked(fde, endpoint):
    words = ["What can you spend?", "Forty thousand dollars, or $3,500 a month."]
    segments = [{"speaker": "A", "start": 1.5, "text": words[0]}, {"speaker": "B", "start": 65, "text": words[1]}]
    endpoint.reply = {"text": " ".join(words), "segments": segments}
    more = {"FDE_TRANSCRIPTION_FORMAT": "diarized_json", "FDE_TRANSCRIPTION_API_KEY": "its-own-key"}
    fde("init", "acme", "--from", "call.wav", **endpoint.settings, **more)
    text = fde.read("fde/acme/intake/call.wav.md")
    assert read_turns(text)[1] == Turn("Speaker B", "00:01:05", words[1], machine_heard=True)
    assert text.count("Figures to confirm") == 1 and text.endswith("Figures to confirm: Forty thousand; $3,500\n")
    assert endpoint.requests[0][1] == "Bearer its-own-key"


@pytest.mark.parametrize(
    ("status", "reply", "said"),
    [(401, "Wrong key its-own-key", "FDE_TRANSCRIPTION_API_KEY"), (413, "", "split it"), (200, [], "no transcript")],
)
def test_an_endpoint_that_fails_is_explained_and_nothing_is_recorded(fde, store, endpoint, status, reply, said):
    endpoint.status, endpoint.reply = status, reply
    done = fde(
        "init", "acme", "--from", "call.wav", code=1, **endpoint.settings, FDE_TRANSCRIPTION_API_KEY="its-own-key"
    )
    assert "Cannot transcribe call.wav" in done.err and said in done.err and "its-own-key" not in done.err
    assert not list(store.rglob("*.json"))


@pytest.mark.skipif("FDE_TEST_WHISPER" not in os.environ, reason="FDE_TEST_WHISPER names no Whisper model")
def test_a_local_model_really_transcribes_a_recording(fde):
    speech = "We lend tools to our members. The budget is forty thousand dollars."
    subprocess.run(["espeak-ng", "-v", "en-us", "-s", "140", "-w", fde.folder / "call.wav", speech], check=True)
    fde("init", "acme", "--from", "call.wav", FDE_WHISPER_MODEL=os.environ["FDE_TEST_WHISPER"])
    text = fde.read("fde/acme/intake/call.wav.md")
    turns = read_turns(text)
    assert all(turn.machine_heard for turn in turns) and turns[0].time == "00:00:00"
    assert "tools to our members" in turns[0].words and "Figures to confirm: $40,000" in text
