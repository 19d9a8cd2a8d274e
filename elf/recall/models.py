"""Load or fetch the models, and report their status. This module is cheap to import."""

import os
import subprocess
import sys
import time
from contextlib import suppress
from dataclasses import replace
from importlib.util import find_spec
from pathlib import Path
from typing import TYPE_CHECKING, Literal

from elf.model.errors import ElfError
from elf.model.frozen import frozen
from elf.model.progress import Progress, unreported
from elf.model.settings import DEFAULT_MODEL, Settings, is_keywords_only
from elf.recall import locations
from elf.recall.locations import RERANKER, STAND_IN
from elf.recall.opening import open_model, preload_reranker
from elf.workspace.files import private_file
from elf.workspace.home import Home

if TYPE_CHECKING:
    from elf.recall.embedder import Embedder

RETRY_SECONDS = 3600  # after a download that failed
PATIENCE_SECONDS = 600  # after one that has said nothing, and so may have been killed
_KEYWORDS = "Recall uses keywords only"
_ONE_STAGE = "Recall has no second stage"


@frozen()
class ModelStatus:
    state: Literal["ready", "stand-in", "off", "missing", "downloading", "failed", "broken"]
    note: str  # a sentence or two for the person
    path: Path | None = None  # of a model that works
    reranker: Path | None = None  # the folder of a second stage that is in use
    lacks_reranker: bool = False  # the settings ask for one, and it could be fetched


def load_model(home: Home, settings: Settings) -> "Embedder | None":
    """Load the model, or return None, for which `model_status` has the reason. Never downloads."""
    model = settings.model
    if not is_keywords_only(model) and (folder := locations.find_folder(home, model)):
        with suppress(ElfError):
            return _open(home, settings, folder)
    return None


def preload(home: Home, settings: Settings) -> None:
    """Start to load the second stage, which then overlaps with loading everything else."""
    if not (is_keywords_only(settings.model) or _why_no_reranker(settings)):
        folder = locations.find_folder(home, settings.model)
        if folder and (reranker := locations.find_reranker(home, folder)):
            preload_reranker(reranker)


def model_status(home: Home, settings: Settings) -> ModelStatus:
    if is_keywords_only(settings.model):
        return ModelStatus("off", f"{_KEYWORDS}, because `model` is none.")
    folder = locations.find_folder(home, settings.model)
    if folder is None:
        return _why_missing(home, settings, settings.model, _KEYWORDS)
    try:
        embedder = _open(home, settings, folder)
    except ElfError as error:
        advice = " Run `elf model pull`." if locations.is_hub_id(settings.model) else ""
        return ModelStatus("broken", f"{error} {_KEYWORDS}.{advice}")
    status = ModelStatus("ready", f"Recall uses {settings.model}.", folder)
    if settings.model == DEFAULT_MODEL and folder == locations.download_folder(home, STAND_IN):
        note = f"{settings.model} was out of reach, so recall uses a model built from {STAND_IN}."
        status = ModelStatus("stand-in", note, folder)
    if reason := _why_no_reranker(settings, embedder):
        return replace(status, note=f"{status.note} {_ONE_STAGE}, because {reason}.")
    if embedder.reranker:
        note = f"{status.note} Its second stage is {RERANKER}."
        return replace(status, note=note, reranker=locations.find_reranker(home, folder))
    why = _why_missing(home, settings, RERANKER, _ONE_STAGE).note
    if embedder.reranker_fault:
        why = f"{embedder.reranker_fault} {_ONE_STAGE}. Run `elf model pull`."
    return replace(status, note=f"{status.note} {why}", lacks_reranker=True)


def pull_model(home: Home, settings: Settings, progress: Progress = unreported) -> ModelStatus:
    """Fetch the models unless they are here. Raises ElfError if a wanted static one is lacking."""
    from elf.recall.download import download

    status = model_status(home, settings)
    is_final = status.state == "ready" and settings.model not in missing_models(home, settings)
    if not (is_final or settings.offline) and locations.is_hub_id(settings.model):
        try:
            download(home, settings.model, progress)
        except ElfError as error:
            if status.path is None:
                raise ElfError(f"{error} {_KEYWORDS}.") from error
        status = model_status(home, settings)
    if status.path is None and status.state != "off":
        raise ElfError(status.note)
    if (
        status.lacks_reranker or RERANKER in missing_models(home, settings)
    ) and not settings.offline:
        with suppress(ElfError):  # recall works without it, and the status gives the cause
            download(home, RERANKER, progress)
        status = model_status(home, settings)
    return status


def missing_models(home: Home, settings: Settings) -> list[str]:
    """Return the hub ids of the wanted models that are absent or outdated. It loads none."""
    if is_keywords_only(settings.model):
        return []
    folder = locations.find_folder(home, settings.model)
    wanted = {settings.model: folder} if locations.is_hub_id(settings.model) else {}
    if (wanted or folder) and not _why_no_reranker(settings):
        wanted[RERANKER] = locations.find_reranker(home, folder)
    return [id for id, found in wanted.items() if not found or locations.is_outdated(home, found)]


def start_download(home: Home, settings: Settings) -> bool:
    """Start a process that fetches missing models and outlives this one, unless one just tried."""
    hub_ids = [hub_id for hub_id in missing_models(home, settings) if _is_due(home, hub_id)]
    if settings.offline or not hub_ids:
        return False
    try:
        for hub_id in hub_ids:
            private_file(locations.attempt_file(home, hub_id)).write_bytes(b"")
        subprocess.Popen(
            [sys.executable, "-P", "-m", "elf.recall.download", str(home.data), *hub_ids],
            cwd=home.models,
            stdin=subprocess.DEVNULL,
            stdout=subprocess.DEVNULL,
            stderr=subprocess.DEVNULL,
            start_new_session=os.name == "posix",
            creationflags=getattr(subprocess, "CREATE_NO_WINDOW", 0),
        )
    except OSError:
        return False  # the status stays "missing", and `elf model pull` will name the cause
    return True


def _open(home: Home, settings: Settings, folder: Path) -> "Embedder":
    is_wanted = not _why_no_reranker(settings)
    return open_model(folder, locations.find_reranker(home, folder) if is_wanted else None)


def _why_no_reranker(settings: Settings, embedder: "Embedder | None" = None) -> str:
    """Return why no second stage is wanted, or "" if one is."""
    if not settings.rerank:
        return "`rerank` is false"
    if settings.threshold is not None:
        return "`threshold` is set, which is a score of the first"
    if embedder and embedder.is_multilingual:
        return "that reads English only"
    return "" if find_spec("onnxruntime") else "onnxruntime is not installed"


def _is_due(home: Home, hub_id: str) -> bool:
    age, failure = _last_attempt(home, hub_id)
    return age >= (RETRY_SECONDS if failure else PATIENCE_SECONDS)


def _last_attempt(home: Home, hub_id: str) -> tuple[float, str]:
    """Return the age in seconds of the last download attempt, and its error or ""."""
    file = locations.attempt_file(home, hub_id)
    try:
        return abs(time.time() - file.stat().st_mtime), file.read_text("utf-8", "replace")
    except OSError:
        return float("inf"), ""


def _why_missing(home: Home, settings: Settings, model: str, effect: str) -> ModelStatus:
    if not locations.is_hub_id(model):
        return ModelStatus("broken", f"The model folder {model} does not exist. {effect}.")
    if settings.offline:
        return ModelStatus("missing", f"{effect}: {model} is not here, and `offline` is set.")
    age, failure = _last_attempt(home, model)
    if failure:
        return ModelStatus("failed", f"{failure} {effect}. `elf model pull` tries again.")
    if age < PATIENCE_SECONDS:
        return ModelStatus("downloading", f"{effect} until {model} has been downloaded.")
    return ModelStatus("missing", f"{effect} until `elf model pull` has fetched {model}.")
