"""Locate the folders and the download files of the models."""

import os
import re
from pathlib import Path

from elf.model.settings import DEFAULT_MODEL
from elf.workspace.home import Home

STAND_IN = "sentence-transformers/all-MiniLM-L6-v2"  # the default's stand-in is built from it
RERANKER = "Xenova/all-MiniLM-L6-v2"
REVISIONS = {
    STAND_IN: "1110a243fdf4706b3f48f1d95db1a4f5529b4d41",
    RERANKER: "751bff37182d3f1213fa05d7196b954e230abad9",
}


def is_hub_id(model: str) -> bool:
    return bool(re.fullmatch(r"\w[\w.-]*/\w[\w.-]*", model)) and not os.path.isdir(model)


def download_folder(home: Home, hub_id: str) -> Path:
    """Return a hub model's folder, which exists only once its download is complete."""
    return home.models / hub_id.replace("/", "--")


def find_folder(home: Home, model: str) -> Path | None:
    folders = [Path(os.path.expanduser(model)).absolute()]
    if is_hub_id(model):
        choices = [model, STAND_IN] if model == DEFAULT_MODEL else [model]
        folders = [download_folder(home, hub_id) for hub_id in choices]
    return next(filter(os.path.isdir, folders), None)


def find_reranker(home: Home, model_folder: Path | None) -> Path | None:
    """Return the second stage's folder: the downloaded one, or a copy beside the model."""
    downloaded = download_folder(home, RERANKER)
    beside = [model_folder.parent / downloaded.name] if model_folder else []
    return next(filter(os.path.isdir, [downloaded, *beside]), None)


def revision_file(folder: Path, hub_id: str) -> Path:
    """Return the empty file whose name says which revision a folder was made from."""
    return folder / f"revision-{REVISIONS.get(hub_id, 'main')}"


def is_downloaded(folder: Path) -> bool:
    return any(folder.glob("revision-*"))


def is_outdated(home: Home, folder: Path) -> bool:
    """Return whether a downloaded folder is not of its pinned revision. It works until replaced."""
    return any(
        folder == download_folder(home, hub_id) and not revision_file(folder, hub_id).exists()
        for hub_id in REVISIONS
    )


def lock_file(home: Home) -> Path:
    """Return the lock that the downloading process holds."""
    return home.models / "download.lock"


def attempt_file(home: Home, hub_id: str) -> Path:
    """Return the file that is touched when a download starts, and holds its error if it fails."""
    return home.models / f"{download_folder(home, hub_id).name}.attempt"
