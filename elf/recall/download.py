"""Download a model from the Hugging Face hub, atomically and one process at a time."""

import io
import logging
import os
import shutil
import sys
from contextlib import suppress
from dataclasses import replace
from pathlib import Path
from typing import Any

from filelock import FileLock, Timeout
from huggingface_hub import constants, get_hf_file_metadata, hf_hub_download, hf_hub_url
from huggingface_hub.utils.tqdm import tqdm

from elf.model.errors import ElfError
from elf.model.progress import Progress, unreported
from elf.model.settings import DEFAULT_MODEL
from elf.recall import locations
from elf.recall.locations import RERANKER, REVISIONS, STAND_IN
from elf.recall.opening import open_model, open_reranker
from elf.workspace.files import private_folder
from elf.workspace.home import Home

_STATIC_FILES = ("config.json", "tokenizer.json", "model.safetensors")
_RERANKER_FILES = ("tokenizer.json", "onnx/model_quantized.onnx")


def download(home: Home, hub_id: str, progress: Progress, *, wait: bool = True) -> None:
    """Install a model. Without `wait`, raise filelock's Timeout if another download is running."""
    private_folder(home.models)
    attempt = locations.attempt_file(home, hub_id)
    with FileLock(locations.lock_file(home), blocking=wait):
        attempt.write_bytes(b"")
        try:
            _install_or_stand_in(home, hub_id, progress)
        except ElfError as error:
            attempt.write_text(str(error), encoding="utf-8")
            raise
        except KeyboardInterrupt:
            attempt.unlink()
            raise
        attempt.unlink()


def _install_or_stand_in(home: Home, hub_id: str, progress: Progress) -> None:
    try:
        _install(home, hub_id, progress)
    except ElfError as error:
        if hub_id != DEFAULT_MODEL:
            raise
        try:
            _install(home, STAND_IN, progress)
        except ElfError as second:
            raise ElfError(f"{error} {second}") from second


def _install(home: Home, hub_id: str, progress: Progress) -> None:
    target = locations.download_folder(home, hub_id)
    with suppress(ElfError):
        if not locations.is_outdated(home, target):
            (open_reranker if hub_id == RERANKER else open_model)(target)
            return
    draft = home.models / ".draft"
    shutil.rmtree(draft, ignore_errors=True)  # what a killed process left
    try:
        made = _finish(hub_id, _fetch(hub_id, draft / "fetched", progress))
        locations.revision_file(made, hub_id).touch()
        if target.exists():
            target.rename(draft / "replaced")  # all or nothing, should Windows find it in use
        made.rename(target)
    except Exception as error:  # the hub, its HTTP client and the file formats share no base class
        raise ElfError(f"{hub_id} could not be fetched ({_reason(error)}).") from error
    finally:
        shutil.rmtree(draft, ignore_errors=True)


def _finish(hub_id: str, fetched: Path) -> Path:
    """Return the folder to install, once the model in it is known to load."""
    if hub_id == RERANKER:
        open_reranker(fetched)  # which also embeds the everyday prompts, so that no prompt has to
        return fetched
    from model2vec import StaticModel

    from elf.recall.stand_in import build_stand_in

    made = fetched
    if hub_id == STAND_IN:
        build_stand_in(fetched, made := fetched.with_name("built"))
    StaticModel.from_pretrained(made, force_download=False)
    return made


def _fetch(hub_id: str, folder: Path, progress: Progress) -> Path:
    class Bar(tqdm):
        def __init__(self, *args: Any, **options: Any) -> None:
            options.update(file=io.StringIO(), disable=False)
            super().__init__(*args, **options)  # type: ignore[no-untyped-call]

        def display(self, *_args: Any, **_options: Any) -> None:
            progress(int(self.n), int(self.total or self.n))

    logging.getLogger("huggingface_hub").setLevel(logging.ERROR)  # it warns of each retry
    constants.HF_HUB_DISABLE_TELEMETRY = True  # or it reports which coding agent is running
    source: dict[str, Any] = {
        "endpoint": os.environ.get("HF_ENDPOINT"),
        "revision": REVISIONS.get(hub_id),
    }
    names = _RERANKER_FILES if hub_id == RERANKER else _STATIC_FILES
    # With no network this fails at once, where a download would retry for half a minute.
    url = hf_hub_url(hub_id, names[0], **source)
    get_hf_file_metadata(url, timeout=constants.HF_HUB_ETAG_TIMEOUT)
    for name in names:
        hf_hub_download(hub_id, name, local_dir=folder, tqdm_class=Bar, **source)
    shutil.rmtree(folder / ".cache", ignore_errors=True)
    return folder


def _reason(error: BaseException) -> str:
    """Return a download error's cause, without the general advice that the hub's client adds."""
    cause = error.__cause__ or error
    if status := getattr(getattr(cause, "response", None), "status_code", None):
        return f"HTTP {status}"
    return str(cause).strip().partition("\n")[0].rstrip(".") or type(cause).__name__


def _main(data_folder: str, *hub_ids: str) -> None:
    """Download in the process that `start_download` starts. The attempt file gets any error."""
    if sys.platform != "win32":
        os.nice(10)
    home = replace(Home.find(), data=Path(data_folder))
    for hub_id in hub_ids:
        with suppress(ElfError, Timeout):
            download(home, hub_id, unreported, wait=False)


if __name__ == "__main__":
    _main(*sys.argv[1:])
