"""Who may call: the checks on address, Host, Origin and token that stand before both servers."""

import base64
import hashlib
import hmac
import ipaddress
import os
import re
from dataclasses import dataclass, field

from starlette.datastructures import Headers
from starlette.responses import JSONResponse
from starlette.types import ASGIApp, Receive, Scope, Send

from tiercel.base.errors import BadInput, Refused
from tiercel.faces.middleware import JsonErrors, WhileConnected, json_error

TOKEN = "TIERCEL_TOKEN"

_SHORTEST_TOKEN = 16
_AUTHORITY = re.compile(r"(?:\[([0-9a-f:.]+)\]|([a-z0-9._-]+))(?::[0-9]{1,5})?")
_NEW_TOKEN = f"Set {TOKEN} to a secret, such as what `openssl rand -hex 24` prints."


@dataclass(frozen=True)
class Address:
    """`names` are further names by which callers reach the server. One that would be left open cannot be made.

    A `private` server shows what the machine's other users and programs must not see.
    """

    host: str = "127.0.0.1"
    port: int = 8765
    names: tuple[str, ...] = ()
    token: str = field(default_factory=lambda: os.environ.get(TOKEN, "").strip(), repr=False)
    private: bool = False

    def __post_init__(self) -> None:
        if not 0 <= self.port < 2**16:
            raise BadInput("bad-setting", f"there is no port {self.port}", "Give 1 to 65535, or 0 for any free one.")
        if self.token and not re.fullmatch(rf"[!-~]{{{_SHORTEST_TOKEN},}}", self.token):
            message = f"{TOKEN} is not {_SHORTEST_TOKEN} or more ASCII characters with no space"
            raise BadInput("weak-token", message, _NEW_TOKEN)
        if not self.token and (outer := [name for name in (self.host, *self.names) if not _is_loopback(name)]):
            raise Refused("token-needed", f"{outer[0]!r} is not loopback, and there is no token", _NEW_TOKEN)
        if not self.token and self.private:
            raise Refused(
                "token-needed", "with no token, any program on this machine could read the account", _NEW_TOKEN
            )

    def answers_to(self, authority: str) -> bool:
        """A hostile page can point its own name at this machine, but cannot make that name one of these."""
        if not (found := _AUTHORITY.fullmatch(authority.lower())):
            return False
        name = found[1] or found[2]
        if _is_loopback(name) or name in {one.lower() for one in (self.host, *self.names)}:
            return True
        listening = _number(self.host)
        return bool(listening and listening.is_unspecified and _number(name))


class Guard:
    def __init__(self, app: ASGIApp, address: Address) -> None:
        self._app, self._address = JsonErrors(WhileConnected(app)), address

    async def __call__(self, scope: Scope, receive: Receive, send: Send) -> None:
        if scope["type"] == "lifespan":
            return await self._app(scope, receive, send)
        if refusal := self._refusal(Headers(scope=scope)):
            return await refusal(scope, receive, send)
        return await self._app(scope, receive, send)

    def _refusal(self, headers: Headers) -> JSONResponse | None:
        hosts = headers.getlist("host")
        if len(hosts) != 1 or not self._address.answers_to(hosts[0]):
            hint = "Call the server by its address. The owner can add a name: `tiercel serve --host-name NAME`."
            return json_error(421, Refused("bad-host", "the Host header is not this server's", hint))
        own = {f"{scheme}://{hosts[0].lower()}" for scheme in ("http", "https")}
        if any(origin.lower() not in own for origin in headers.getlist("origin")):
            hint = "Call from a program, and not from another site's page."
            return json_error(403, Refused("bad-origin", "the Origin header is not this server's", hint))
        if self._address.token and not _same(_offered(headers.get("authorization", "")), self._address.token):
            error = Refused("bad-token", "the token is missing or wrong", "Send `Authorization: Bearer TOKEN`.")
            response = json_error(401, error)
            for scheme in ("Bearer", "Basic"):
                response.headers.append("www-authenticate", f'{scheme} realm="tiercel"')
            return response
        return None


def _offered(authorization: str) -> bytes:
    """A browser can send the token only as a password."""
    scheme, _, value = authorization.partition(" ")
    try:
        if scheme.lower() == "basic":
            return base64.b64decode(value).partition(b":")[2]
    except ValueError:
        return b""
    return value.strip().encode() if scheme.lower() == "bearer" else b""


def _same(offered: bytes, token: str) -> bool:
    """In constant time. Hashing first hides the token's length too."""
    return hmac.compare_digest(hashlib.sha256(offered).digest(), hashlib.sha256(token.encode()).digest())


def _number(name: str) -> ipaddress.IPv4Address | ipaddress.IPv6Address | None:
    try:
        return ipaddress.ip_address(name)
    except ValueError:
        return None


def _is_loopback(name: str) -> bool:
    number = _number(name)
    return number.is_loopback if number else name.lower() == "localhost"
