"""Recordings of calls. A model hears them only if the user has named one."""

import re
from contextlib import nullcontext

from fde_engine.documents.turns import Turn, write_turns
from fde_engine.intake.extraction import Extraction, ReadOptions
from fde_engine.intake.speech import summary_of
from fde_engine.progress import Transcribing
from fde_engine.settings import Settings

RECORDING_EXTENSIONS = {
    *(".aac", ".aiff", ".amr", ".flac", ".m4a", ".mp3", ".oga", ".ogg", ".opus", ".wav", ".wma"),
    *(".avi", ".m4v", ".mkv", ".mov", ".mp4", ".mpeg", ".webm", ".wmv"),
}
_NUMBER = (
    r"(?:[$€£¥]?\d+(?:[.,:/]\d+)*(?:%|[a-z]{1,2}\b)?|\b(?:zero|one|two|three|four|five|six|seven|eight|nine|ten|eleven"
    r"|twelve|(?:thir|four|fif|six|seven|eigh|nine)teen|(?:twen|thir|for|fif|six|seven|eigh|nine)ty"
    r"|dozen|hundred|thousand|million|billion)\b)"
)
_FIGURE = re.compile(rf"{_NUMBER}(?:[ -]{_NUMBER})*", re.IGNORECASE)


def read_recording(name: str, data: bytes, options: ReadOptions) -> Extraction:
    from fde_engine.intake import transcription

    settings = options.settings or Settings()
    if settings.transcription_endpoint:
        listener, transcribe = transcription.checked_endpoint(settings), transcription.by_endpoint
    elif settings.whisper_model:
        listener, transcribe = f"Whisper ({settings.whisper_model})", transcription.by_whisper
    else:
        advice = (
            f"{name} is a recording, and is kept without being transcribed. Add the meeting's own transcript (.vtt) if "
            "there is one. Otherwise add the recording again with FDE_WHISPER_MODEL=small, which downloads that model "
            "and runs it on this machine, or with FDE_TRANSCRIPTION_ENDPOINT, which sends the recording there."
        )
        return Extraction(None, (advice,))
    with options.progress.working(Transcribing(name, listener)) if options.progress else nullcontext():
        turns = [turn._replace(machine_heard=True) for turn in transcribe(name, data, settings)]
    if not turns:
        return Extraction(None, (f"No speech was heard in {name}. If there is some, add a transcript of it.",))
    warning = f"{name} was transcribed by a model, which mishears figures and names. Have the client confirm them."
    return Extraction("\n".join(map(_with_figures, turns)), (warning,), summary=f"{summary_of(turns)}, machine-heard")


def _with_figures(turn: Turn) -> str:
    """The mark stands below the turn, so that the words can still be quoted as they were heard."""
    figures = "; ".join(dict.fromkeys(_FIGURE.findall(turn.words)))
    return write_turns([turn]) + (f"\nFigures to confirm: {figures}\n" if figures else "")
