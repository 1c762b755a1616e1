"""The flags that `mcp` and `serve` share."""

from typing import Annotated

import typer
from msgspec import Struct

from tiercel.api.remote.settings import ServerOptions, ServerSettings
from tiercel.api.remote.tools import Toolset
from tiercel.api.remote.toolsets import open_toolset
from tiercel.faces.cli.flags import Flags
from tiercel.faces.cli.output import note
from tiercel.faces.guard import Address


class Listening(Struct, frozen=True):
    host: str = Address.host
    port: int = Address.port
    host_name: list[str] | None = None

    def address(self, options: ServerOptions) -> Address:
        return Address(self.host, self.port, tuple(self.host_name or ()), private=options.toolset == "account")


ServerFlags = Annotated[
    ServerOptions,
    Flags(
        toolset=typer.Option(help="Trade blinded days, replay and grade whole tapes, or see an account."),
        broker=typer.Option(metavar="NAME", help="For the account toolset: alpaca, the default, or ibkr."),
        tape=typer.Option(metavar="PATH", help="A file, a folder or a glob. Repeat it. By default, synthetic days."),
        allow=typer.Option(metavar="FOLDER", help="A folder whose tapes a research client may name. Repeat it."),
        read_back=typer.Option("--read-back", help="Arm a plan only if it agrees with its intent."),
        reader=typer.Option(metavar="MODEL", help="Read back, with this model as the reader of English."),
        open_days=typer.Option(metavar="N", help="The most days that may be open at once."),
        looks=typer.Option(metavar="N", help="The most looks in a day, the briefing included."),
        backstop=typer.Option(metavar="DURATION", help="Wake the client after this long a quiet spell."),
        blinding=typer.Option(metavar="date|masked|none", help="Hide the date; or tickers and price levels too."),
        clock=typer.Option(metavar="latency-blind|clock-honest", help="Whether the tape moves as the client thinks."),
        format=typer.Option(help="The screen's characters."),
        layout=typer.Option(help="Full words, or dense."),
        standing=typer.Option(metavar="FILE", help="Your own pods, wakes and plans, which the client cannot replace."),
        corpus_tier=typer.Option(metavar="TIER", help="Who has seen the tape: public, semi-private or private."),
    ),
]

ListeningFlags = Annotated[
    Listening,
    Flags(
        host=typer.Option(metavar="ADDRESS", help="Where to listen. Any address but loopback needs TIERCEL_TOKEN."),
        port=typer.Option(metavar="N", help="0 takes any free port."),
        host_name=typer.Option(metavar="NAME", help="A further name that callers use for this machine. Repeat it."),
    ),
]


def opened(server: ServerSettings, face: str) -> Toolset:
    """The toolset, once the owner has been told what was assumed about the tape."""
    toolset = open_toolset(server, face)
    for text in toolset.notes:
        note(f"note: {text}")
    return toolset
