"""`tiercel mcp`."""

from typing import Annotated

import typer

from tiercel.base.errors import BadInput
from tiercel.faces.cli.flags import expand
from tiercel.faces.cli.output import note
from tiercel.faces.cli.run_options import RunFlags
from tiercel.faces.cli.server_options import Listening, ListeningFlags, OfferFlags
from tiercel.faces.cli.tape_options import TapeFlags
from tiercel.faces.listener import listen
from tiercel.faces.mcp.server import PATH, serve_stdio, streamable_app
from tiercel.operations.remote.terms import Terms
from tiercel.operations.remote.toolsets import open_toolset


@expand
def mcp(
    offer: OfferFlags,
    run_options: RunFlags,
    tape_options: TapeFlags,
    listening: ListeningFlags,
    http: Annotated[bool, typer.Option("--http", help="Serve streamable HTTP in place of stdio.")] = False,
) -> None:
    """Serve MCP on standard input and output. Whatever these flags set, no client can change."""
    if not http and listening != Listening():
        raise BadInput("usage", "a server on stdio has no address", "Add --http, or leave out --host and --port.")
    address = listening.address() if http else None
    toolset = open_toolset(Terms(offer, run_options.parsed(), tape_options), "mcp")
    if address:
        listen(streamable_app(toolset), address, lambda url: note(f"serving the {toolset.name} tools at {url}{PATH}"))
    else:
        serve_stdio(toolset)
