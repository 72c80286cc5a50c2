"""Turning speech into the text of a task, on this machine."""

import os
from pathlib import Path
from typing import Any

from pactrun.core.errors import UsageError
from pactrun.core.text import one_line
from pactrun.settings.config import DEFAULT_VOICE_MODEL
from pactrun.settings.extras import require_extra
from pactrun.settings.sources import Settings


def transcribe(settings: Settings, path: Path) -> str:
    """What is said in the audio file at `path`. The caller shows it before anything runs."""
    require_extra("voice")
    import faster_whisper

    audio = _read_audio(path.expanduser())
    name = os.path.expanduser(settings.get("voice_model") or DEFAULT_VOICE_MODEL)
    try:
        model = faster_whisper.WhisperModel(name, device="cpu", compute_type="int8")
    except Exception as error:  # The hub, its HTTP client and CTranslate2 have no error class in common.
        cause = one_line(str(error).strip().partition("\n")[0], 200).rstrip(".")
        raise UsageError(
            f'The Whisper model "{one_line(name)}" cannot be loaded: {cause}. Check your connection, or set'
            " voice_model to a size, such as base, or to the folder of a converted model."
        ) from None
    # Given silence, Whisper invents words, so it hears only what the voice detector passes.
    segments, _ = model.transcribe(audio, vad_filter=True)
    if not (text := " ".join(segment.text.strip() for segment in segments).strip()):
        raise UsageError(f"No speech was heard in {one_line(str(path))}. Record it again.")
    return text


def _read_audio(path: Path) -> Any:
    from av import FFmpegError
    from faster_whisper import decode_audio

    name = one_line(str(path))
    if not os.path.isfile(path):
        raise UsageError(f"{name} is not a file. Give the path of a recording.")
    try:
        # Given a name, FFmpeg would take one such as "http:x" for an address.
        with path.open("rb") as file:
            return decode_audio(file)
    except PermissionError:
        raise UsageError(f"{name} cannot be opened. Check its permissions.") from None
    except (FFmpegError, OSError, IndexError):  # IndexError: it has no audio stream.
        raise UsageError(f"{name} is not audio that can be read. Use WAV, MP3, M4A, OGG or FLAC.") from None
