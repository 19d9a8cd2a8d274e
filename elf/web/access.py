"""Admit only requests that have the token and come from the page itself."""

import hmac
from dataclasses import dataclass

from flask import Response, request

ADDRESS = "127.0.0.1"

_HEADERS = {
    "Content-Security-Policy": (
        "default-src 'none'; style-src 'self'; img-src 'self'; form-action 'self'; "
        "base-uri 'none'; frame-ancestors 'none'"
    ),
    "Cache-Control": "no-store",
    "Cross-Origin-Resource-Policy": "same-origin",
    "Referrer-Policy": "same-origin",  # under no-referrer, a form's Origin would be "null"
    "X-Content-Type-Options": "nosniff",
}


@dataclass(frozen=True)
class Access:
    port: int
    token: str

    @property
    def url(self) -> str:
        return f"http://{ADDRESS}:{self.port}/?token={self.token}"

    def check(self) -> Response | None:
        """Return a refusal that says nothing of the project, or None to admit the request."""
        # A site can point its own name at 127.0.0.1, and any site can post a form here.
        hosts = {f"{name}:{self.port}".removesuffix(":80") for name in (ADDRESS, "localhost")}
        if request.host not in hosts:
            return _refusal(f"This page answers only at {ADDRESS}:{self.port}.")
        if request.origin not in (None, f"http://{request.host}"):
            return _refusal("This request came from another site.")
        if not any(
            map(self._is_token, (request.args.get("token"), request.cookies.get(self._cookie)))
        ):
            return _refusal("Open the address that `elf ui` printed, with its token.")
        return None

    def seal(self, response: Response) -> Response:
        response.headers.update(_HEADERS)
        if self._is_token(request.args.get("token")):
            response.set_cookie(self._cookie, self.token, httponly=True, samesite="Strict")
        return response

    @property
    def _cookie(self) -> str:
        """Return the cookie's name. It has the port, since browsers share cookies between ports."""
        return f"elf-{self.port}"

    def _is_token(self, given: str | None) -> bool:
        return hmac.compare_digest((given or "").encode(errors="replace"), self.token.encode())


def _refusal(reason: str) -> Response:
    return Response(f"{reason}\n", 403, mimetype="text/plain")
