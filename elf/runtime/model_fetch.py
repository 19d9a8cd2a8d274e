"""Download missing models in the background, and tell the person how that goes."""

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
        """Start to download what is missing. Say what recall lacks, and later which came."""
        embedder = load_model(self._home, settings)
        is_faulty = embedder is None or embedder.reranker_fault
        if start_download(self._home, settings) or self._is_waiting or is_faulty:
            status = model_status(self._home, settings)
            self._is_waiting = status.path is None or status.lacks_reranker
            if status.lacks_reranker or status.state not in ("off", "ready"):
                self._notices.add(f"ELF: {status.note}")
