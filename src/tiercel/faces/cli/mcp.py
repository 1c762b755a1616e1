"""`tiercel mcp`."""

from typing import Annotated

import typer

from tiercel.api.remote.settings import ServerSettings
from tiercel.base.errors import BadInput
from tiercel.faces.cli.flags import expand
from tiercel.faces.cli.output import AsJson, emit
from tiercel.faces.cli.run_options import RunFlags
from tiercel.faces.cli.server_options import Listening, ListeningFlags, ServerFlags, opened
from tiercel.faces.cli.tape_options import TapeFlags
from tiercel.faces.listener import listen
from tiercel.faces.mcp.server import PATH, Screens, serve_stdio, streamable_app


@expand
def mcp(
    options: ServerFlags,
    run_options: RunFlags,
    tape_options: TapeFlags,
    listening: ListeningFlags,
    http: Annotated[bool, typer.Option("--http", help="Serve streamable HTTP in place of stdio.")] = False,
    screens: Annotated[
        Screens, typer.Option(help="Send a screen as text alone, or in structuredContent too. auto goes by the client.")
    ] = "auto",
    as_json: AsJson = False,
) -> None:
    """Serve MCP on standard input and output. Whatever these flags set, no client can change."""
    if not http and listening != Listening():
        raise BadInput("usage", "a server on stdio has no address", "Add --http, or leave out --host and --port.")
    address = listening.address(options) if http else None
    toolset = opened(ServerSettings(options, run_options, tape_options), "mcp")

    def announce(url: str) -> None:
        emit({"url": url + PATH, "toolset": toolset.name}, as_json, _show)

    if address:
        listen(streamable_app(toolset, screens), address, announce)
    else:
        serve_stdio(toolset, screens)


def _show(serving: dict[str, str]) -> None:
    print("Serving the {toolset} tools at {url}".format_map(serving))
