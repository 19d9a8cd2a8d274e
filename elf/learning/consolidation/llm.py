"""Call the configured language model's endpoint. Only the key that `llm` names is read."""

import json
import os
import time
import urllib.error
import urllib.request
from http.client import HTTPException
from typing import Any
from urllib.parse import urlsplit

from elf.model.errors import ElfError, UsageError
from elf.model.settings import Llm, Settings
from elf.model.version import VERSION
from elf.privacy.redaction import MARKER, redacted_excerpt
from elf.workspace.project import Workspace

TIMEOUT_SECONDS = 120
_MAX_TOKENS = 4096
_MAX_BYTES = 2_000_000
_PATHS = {"openai": "/chat/completions", "anthropic": "/messages"}
_BUSY = (429, 529)
_RETRY_SECONDS = (1, 4, 15)  # unless the endpoint says how long
_LONGEST_WAIT = 60
_CUT_OFF = ("max_tokens", "length", "model_context_window_exceeded")
_REFUSED = ("refusal", "content_filter")
_LOOPBACK = ("localhost", "127.0.0.1", "::1")


class _NoRedirects(urllib.request.HTTPRedirectHandler):
    """Refuses redirects, which would carry the key to an address that the person never gave."""

    def redirect_request(self, *arguments: Any) -> None:
        return None


def configured(workspace: Workspace, settings: Settings) -> Llm:
    if not settings.consolidate:
        raise ElfError("The `consolidate` setting is off, so ELF asks no model.")
    if settings.llm is None:
        raise ElfError(
            f"No endpoint is configured. Set `llm` (api, url, model, key_env) in "
            f"{workspace.home.entries / 'config.yaml'}."
        )
    return settings.llm


def ask(llm: Llm, prompt: str) -> str:
    url, key = _endpoint(llm), _key(llm)
    body: dict[str, Any] = {"model": llm.model, "messages": [{"role": "user", "content": prompt}]}
    headers = {"Content-Type": "application/json", "User-Agent": f"elf/{VERSION}"}
    if llm.api == "anthropic":
        body["max_tokens"] = _MAX_TOKENS
        headers |= {"anthropic-version": "2023-06-01", **({"x-api-key": key} if key else {})}
    elif key:
        headers["Authorization"] = f"Bearer {key}"
    reply = _post(urllib.request.Request(url, json.dumps(body).encode(), headers), key)
    try:
        data = json.loads(reply)
        if llm.api == "anthropic":
            message, stop = data, data.get("stop_reason")
        else:
            message, stop = data["choices"][0]["message"], data["choices"][0].get("finish_reason")
        if stop in _REFUSED or message.get("refusal"):
            raise ElfError(f"{llm.model} refused to answer. Nothing was lost.")
        if stop in _CUT_OFF:
            raise ElfError(f"The answer of {llm.model} was cut off ({stop}). Nothing was lost.")
        content = message["content"]
        return content if isinstance(content, str) else "".join(p.get("text", "") for p in content)
    except (ValueError, LookupError, TypeError, AttributeError):
        raise ElfError(f"{url} did not answer as an {llm.api} endpoint does.") from None


def _endpoint(llm: Llm) -> str:
    """Return the endpoint's URL. The setting may name the host, the API's base or the endpoint."""
    try:
        parts = urlsplit(llm.url)
    except ValueError as error:
        raise UsageError(f"The llm setting's url is not valid: {error}.") from None
    if parts.scheme not in ("http", "https") or not parts.hostname or parts.username:
        raise UsageError("The llm setting's url must be http(s)://HOST/..., with no password.")
    path = parts.path.rstrip("/")
    if not path.endswith(_PATHS[llm.api]):
        has_version = path.endswith("/v1") if llm.api == "anthropic" else bool(path)
        path += ("" if has_version else "/v1") + _PATHS[llm.api]
    return parts._replace(path=path).geturl()


def _key(llm: Llm) -> str:
    if not llm.key_env:
        return ""
    key = os.environ.get(llm.key_env, "").strip()
    if not (key and key.isascii() and key.isprintable()):
        raise ElfError(f"{llm.key_env}, which the llm setting names, does not hold a key.")
    return key


def _post(
    request: urllib.request.Request, key: str, waits: tuple[int, ...] = _RETRY_SECONDS
) -> bytes:
    is_local = urlsplit(request.full_url).hostname in _LOOPBACK
    opener = urllib.request.build_opener(
        _NoRedirects, urllib.request.ProxyHandler({} if is_local else None)
    )
    try:
        with opener.open(request, timeout=TIMEOUT_SECONDS) as response:
            return bytes(response.read(_MAX_BYTES))
    except urllib.error.HTTPError as error:
        with error:
            said = error.read(4000).decode(errors="replace")
        if error.code in _BUSY and waits:
            asked = error.headers.get("Retry-After", "")
            time.sleep(min(int(asked), _LONGEST_WAIT) if asked.isdecimal() else waits[0])
            return _post(request, key, waits[1:])
        said = redacted_excerpt(said.replace(key, MARKER) if key else said, 300)
        raise ElfError(f"{request.host} answered {error.code} {error.reason}: {said}") from None
    except (OSError, HTTPException, ValueError) as error:
        reason = getattr(error, "reason", error)
        raise ElfError(f"{request.host} could not be reached: {reason}.") from None
