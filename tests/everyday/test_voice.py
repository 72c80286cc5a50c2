"""Speech from espeak-ng, heard by a real Whisper model."""

import shutil
import subprocess
import sys
import wave
from pathlib import Path

import pytest

from pactrun.api.voice import transcribe
from pactrun.core.errors import UsageError
from pactrun.settings.sources import Settings

MODEL = Path(__file__).parents[2] / ".tools" / "whisper-tiny"


@pytest.fixture
def hear(desk):
    pytest.importorskip("faster_whisper", reason='The voice extra is not installed: pip install ".[voice]"')
    if not (MODEL / "model.bin").exists():
        pytest.skip("There is no converted Whisper model: run .ci/install")
    return lambda path, model=MODEL: transcribe(
        Settings(desk.root, desk.env | {"PACT_VOICE_MODEL": str(model)}), path
    )


@pytest.fixture
def silence(desk):
    with wave.open(str(path := desk.folder / "silence.wav"), "wb") as file:
        file.setparams((1, 2, 16000, 0, "NONE", ""))
        file.writeframes(bytes(32000))
    return path


@pytest.mark.slow
def test_speech_becomes_the_text_of_a_task(desk, hear):
    espeak = shutil.which("espeak-ng") or pytest.skip("espeak-ng is not on PATH: apt-get install espeak-ng")
    recording = desk.folder / "task.wav"
    subprocess.run(
        [espeak, "-v", "en-us", "-s", "140", "-w", recording, "Please write a test for the new function."],
        check=True,
    )
    heard = hear(recording).lower()
    assert "test" in heard and "function" in heard


@pytest.mark.slow
def test_silence_is_not_made_into_a_task(hear, silence):
    with pytest.raises(UsageError, match="No speech was heard"):
        hear(silence)


@pytest.mark.slow
@pytest.mark.parametrize("content", [b"", b"only words", b"RIFF\0\0\0\0WAVE", b"P1 1 1 0\n"])
def test_a_file_that_is_not_audio_is_named_with_the_formats_that_work(desk, hear, content):
    (path := desk.folder / "note.wav").write_bytes(content)
    with pytest.raises(UsageError, match=r"note\.wav is not audio that can be read\. Use WAV"):
        hear(path)


@pytest.mark.slow
def test_a_missing_file_and_a_folder_without_a_model_each_say_what_to_do(desk, hear, silence):
    with pytest.raises(UsageError, match="is not a file"):
        hear(desk.folder / "gone.wav")
    with pytest.raises(UsageError, match=r"cannot be loaded: .*model\.bin.* set voice_model"):
        hear(silence, model=desk.root)


def test_without_the_extra_the_error_says_how_to_install_it(desk, silence, monkeypatch):
    monkeypatch.setitem(sys.modules, "faster_whisper", None)
    with pytest.raises(UsageError, match=r'uv tool install "\.\[.*,ui,voice\]"'):
        transcribe(Settings(desk.root, desk.env), silence)
