"""Locate the folder and the download files of the model that the settings name."""

import os
import re
from pathlib import Path

from elf.model.settings import DEFAULT_MODEL
from elf.workspace.home import Home

TEACHER = "sentence-transformers/all-MiniLM-L6-v2"  # a stand-in for the default is built from it


def is_hub_id(model: str) -> bool:
    return bool(re.fullmatch(r"\w[\w.-]*/\w[\w.-]*", model)) and not os.path.isdir(model)


def download_folder(home: Home, hub_id: str) -> Path:
    """Return a hub model's folder, which exists only once its download is complete."""
    return home.models / hub_id.replace("/", "--")


def find_folder(home: Home, model: str) -> Path | None:
    folders = [Path(os.path.expanduser(model)).absolute()]
    if is_hub_id(model):
        choices = [model, TEACHER] if model == DEFAULT_MODEL else [model]
        folders = [download_folder(home, hub_id) for hub_id in choices]
    return next((folder for folder in folders if os.path.isdir(folder)), None)


def lock_file(home: Home) -> Path:
    """Return the lock that the downloading process holds."""
    return home.models / "download.lock"


def attempt_file(home: Home, hub_id: str) -> Path:
    """Return the file that is touched when a download starts, and holds its error if it fails."""
    return home.models / f"{download_folder(home, hub_id).name}.attempt"
