"""Load or fetch the embedding model, and report its status. This module is cheap to import."""

import os
import subprocess
import sys
import time
from contextlib import suppress
from dataclasses import dataclass
from pathlib import Path
from typing import TYPE_CHECKING, Literal

from elf.model.errors import ElfError
from elf.model.progress import Progress, unreported
from elf.model.settings import DEFAULT_MODEL, Settings, is_keywords_only
from elf.recall import locations
from elf.recall.locations import TEACHER
from elf.recall.opening import open_model
from elf.workspace.files import private_file
from elf.workspace.home import Home

if TYPE_CHECKING:
    from elf.recall.embedder import Embedder

RETRY_SECONDS = 3600  # after a download that failed
PATIENCE_SECONDS = 600  # after one that has said nothing, and so may have been killed
_KEYWORDS = "Recall uses keywords only"


@dataclass(frozen=True)
class ModelStatus:
    state: Literal["ready", "stand-in", "off", "missing", "downloading", "failed", "broken"]
    note: str  # a sentence or two for the person
    path: Path | None = None  # of a model that works


def load_model(home: Home, settings: Settings) -> "Embedder | None":
    """Load the model, or return None, for which `model_status` has the reason. Never downloads."""
    model = settings.model
    if not is_keywords_only(model) and (folder := locations.find_folder(home, model)):
        with suppress(ElfError):
            return open_model(folder)
    return None


def model_status(home: Home, settings: Settings) -> ModelStatus:
    if is_keywords_only(settings.model):
        return ModelStatus("off", f"{_KEYWORDS}, because `model` is none.")
    folder = locations.find_folder(home, settings.model)
    if folder is None:
        return _why_missing(home, settings)
    try:
        open_model(folder)
    except ElfError as error:
        advice = " Run `elf model pull`." if locations.is_hub_id(settings.model) else ""
        return ModelStatus("broken", f"{error} {_KEYWORDS}.{advice}")
    if settings.model == DEFAULT_MODEL and folder == locations.download_folder(home, TEACHER):
        note = f"{settings.model} was out of reach, so recall uses a model built from {TEACHER}."
        return ModelStatus("stand-in", note, folder)
    return ModelStatus("ready", f"Recall uses {settings.model}.", folder)


def pull_model(home: Home, settings: Settings, progress: Progress = unreported) -> ModelStatus:
    """Fetch the model unless it is here. Raises ElfError if that leaves none, and one is wanted."""
    status = model_status(home, settings)
    if status.state != "ready" and _may_download(settings):
        from elf.recall.download import download

        try:
            download(home, settings.model, progress)
        except ElfError as error:
            raise ElfError(f"{error} {_KEYWORDS}.") from error
        status = model_status(home, settings)
    if status.path is None and status.state != "off":
        raise ElfError(status.note)
    return status


def start_download(home: Home, settings: Settings) -> bool:
    """Start a process that fetches a missing model and outlives this one, unless one just tried."""
    if not _may_download(settings) or locations.find_folder(home, settings.model):
        return False
    age, failure = _last_attempt(home, settings.model)
    if age < (RETRY_SECONDS if failure else PATIENCE_SECONDS):
        return False
    try:
        private_file(locations.attempt_file(home, settings.model)).write_bytes(b"")
        subprocess.Popen(
            [sys.executable, "-P", "-m", "elf.recall.download", str(home.data), settings.model],
            cwd=home.models,
            stdin=subprocess.DEVNULL,
            stdout=subprocess.DEVNULL,
            stderr=subprocess.DEVNULL,
            start_new_session=os.name == "posix",
            creationflags=getattr(subprocess, "DETACHED_PROCESS", 0),
        )
    except OSError:
        return False  # the status stays "missing", and `elf model pull` will name the cause
    return True


def _may_download(settings: Settings) -> bool:
    return not settings.offline and locations.is_hub_id(settings.model)


def _last_attempt(home: Home, hub_id: str) -> tuple[float, str]:
    """Return the age in seconds of the last download attempt, and its error or ""."""
    file = locations.attempt_file(home, hub_id)
    try:
        return abs(time.time() - file.stat().st_mtime), file.read_text("utf-8", "replace")
    except OSError:
        return float("inf"), ""


def _why_missing(home: Home, settings: Settings) -> ModelStatus:
    model = settings.model
    if not locations.is_hub_id(model):
        return ModelStatus("broken", f"The model folder {model} does not exist. {_KEYWORDS}.")
    if settings.offline:
        return ModelStatus("missing", f"{_KEYWORDS}: {model} is not here, and `offline` is set.")
    age, failure = _last_attempt(home, model)
    if failure:
        return ModelStatus("failed", f"{failure} {_KEYWORDS}. `elf model pull` tries again.")
    if age < PATIENCE_SECONDS:
        return ModelStatus("downloading", f"{_KEYWORDS} until {model} has been downloaded.")
    return ModelStatus("missing", f"{_KEYWORDS} until `elf model pull` has fetched {model}.")
