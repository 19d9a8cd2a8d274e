"""Download a missing embedding model in the background, and tell the person how that goes."""

from elf.model.settings import Settings
from elf.recall.models import load_model, model_status, start_download
from elf.runtime.notices import Notices
from elf.workspace.home import Home


class ModelFetch:
    def __init__(self, home: Home, notices: Notices) -> None:
        self._home = home
        self._notices = notices
        self._is_waiting = False

    def ensure(self, settings: Settings) -> None:
        """Start a download if there is no model. Say that there is none, and later which came."""
        if self._is_waiting or load_model(self._home, settings) is None:
            start_download(self._home, settings)
            status = model_status(self._home, settings)
            self._is_waiting = status.path is None
            if status.state not in ("off", "ready"):
                self._notices.add(f"ELF: {status.note}")
