"""Speech to turns: by the endpoint that the user named, or by a Whisper model on this machine."""

import io
import os
import re
from pathlib import PurePath
from typing import Annotated

from pydantic import BaseModel, Field, ValidationError

from fde_engine.documents.turns import Turn
from fde_engine.errors import FdeError
from fde_engine.files import with_home
from fde_engine.intake.extraction import unreadable
from fde_engine.intake.speech import Piece, as_turns
from fde_engine.settings import Settings
from fde_engine.text import one_line

_KEY_VARIABLE = "FDE_TRANSCRIPTION_API_KEY"
_PATIENCE_SECONDS = 1800
_ADVICE_BY_STATUS = {
    401: f"Set {_KEY_VARIABLE} to its key.",
    403: f"Set {_KEY_VARIABLE} to its key.",
    404: "Check FDE_TRANSCRIPTION_MODEL, and that FDE_TRANSCRIPTION_ENDPOINT ends in /v1.",
    413: "The recording is too large for it. Export the sound alone as MP3, or split it.",
}


class _Segment(BaseModel):
    text: str
    start: Annotated[float, Field(ge=0, allow_inf_nan=False)]
    speaker: str | int | None = None


class _Reply(BaseModel):
    text: str
    segments: list[_Segment] | None = None


def checked_endpoint(settings: Settings) -> str:
    url = settings.transcription_endpoint.strip().rstrip("/")
    if not re.fullmatch(r"https?://[^\s@?#]+", url):
        message = "The transcription endpoint must be an http:// or https:// address, with no password or query in it."
        raise FdeError("bad-setting", message, "Correct FDE_TRANSCRIPTION_ENDPOINT. It usually ends in /v1.")
    if not settings.transcription_model:
        hint = "Set FDE_TRANSCRIPTION_MODEL to the name of one of its speech-to-text models."
        raise FdeError("bad-setting", f"No model is named for the transcription endpoint {url}.", hint)
    return url


def by_endpoint(name: str, data: bytes, settings: Settings) -> list[Turn]:
    import httpx

    url, key = checked_endpoint(settings), _key()
    try:
        response = httpx.post(
            f"{url}/audio/transcriptions",
            data={"model": settings.transcription_model, "response_format": settings.transcription_format},
            # The endpoint needs the format, and has no need of a name that may be the client's.
            files={"file": (f"recording{PurePath(name).suffix.lower()}", data)},
            headers={"Authorization": f"Bearer {key}"} if key else {},
            timeout=httpx.Timeout(_PATIENCE_SECONDS, connect=10),
        )
    except (httpx.HTTPError, httpx.InvalidURL) as error:
        hint = "Start the server, or correct FDE_TRANSCRIPTION_ENDPOINT."
        raise _failed(name, f"{url} does not answer ({error})", hint) from None
    if not response.is_success:
        said = one_line(response.text.replace(key, "[redacted]") if key else response.text)[:300]
        hint = _ADVICE_BY_STATUS.get(response.status_code, "Check the transcription settings, or try again later.")
        raise _failed(name, f"{url} answers with HTTP {response.status_code} ({said})", hint)
    try:
        reply = _Reply.model_validate_json(response.content)
    except ValidationError:
        hint = "Name an endpoint that is compatible with OpenAI's /audio/transcriptions."
        raise _failed(name, f"the answer of {url} is no transcript", hint) from None
    if reply.segments:
        return as_turns(Piece(_speaker(one.speaker), one.start, one_line(one.text)) for one in reply.segments)
    return [Turn("", "", reply.text.strip())] if reply.text.strip() else []


def _key() -> str:
    key = os.environ.get(_KEY_VARIABLE, "").strip()
    if not (key.isascii() and key.isprintable()):
        raise FdeError("bad-setting", f"The key in {_KEY_VARIABLE} has a character that no key has.", "Paste it again.")
    return key


def _speaker(label: str | int | None) -> str:
    """A model tells voices apart by a letter or a number."""
    text = "" if label is None else str(label)
    return f"Speaker {text}" if len(text) == 1 else text


def by_whisper(name: str, data: bytes, settings: Settings) -> list[Turn]:
    # Both libraries would otherwise report their use to their makers.
    os.environ["ORT_DISABLE_TELEMETRY"] = "1"
    os.environ["HF_HUB_DISABLE_TELEMETRY"] = "1"
    try:
        from faster_whisper import WhisperModel, decode_audio
    except ImportError:
        hint = "Install fde-engine again with its audio extra, fde-engine[audio]."
        raise _failed(name, "faster-whisper is not installed", hint) from None
    try:
        sound = decode_audio(io.BytesIO(data))
    except (OSError, ValueError, EOFError, LookupError) as error:
        raise unreadable(name, "it is damaged or has no sound track") from error
    try:
        model = WhisperModel(str(with_home(settings.whisper_model)), device="cpu", compute_type="int8")
    except Exception as error:  # The hub's client and the model's loader have no family of errors in common.
        hint = "Set FDE_WHISPER_MODEL to a size such as small, or to a folder with a model for faster-whisper."
        cause = f"the model {settings.whisper_model} cannot be loaded ({one_line(str(error))[:300]})"
        raise _failed(name, cause, hint) from error
    # Without the filter, Whisper makes up words where there is silence.
    segments, _ = model.transcribe(sound, vad_filter=True)
    return as_turns(Piece("", segment.start, one_line(segment.text)) for segment in segments)


def _failed(name: str, cause: str, hint: str) -> FdeError:
    return FdeError("transcription-failed", f"Cannot transcribe {name}: {cause}.", hint)
