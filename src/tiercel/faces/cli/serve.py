"""`tiercel serve`."""

from typing import Annotated

import typer

from tiercel.api.remote.settings import ServerSettings
from tiercel.faces.cli.flags import expand
from tiercel.faces.cli.output import AsJson, emit
from tiercel.faces.cli.run_options import RunFlags
from tiercel.faces.cli.server_options import ListeningFlags, ServerFlags, opened
from tiercel.faces.cli.tape_options import TapeFlags
from tiercel.faces.http.api import api
from tiercel.faces.listener import listen

Pages = Annotated[
    bool | None,
    typer.Option("--pages/--no-pages", help="Show stored runs. By default yes, unless --tape days are being traded."),
]


@expand
def serve(
    options: ServerFlags,
    run_options: RunFlags,
    tape_options: TapeFlags,
    listening: ListeningFlags,
    pages: Pages = None,
    as_json: AsJson = False,
) -> None:
    """Serve the HTTP API and the pages of stored runs. Whatever these flags set, no caller can change."""
    address = listening.address(options)
    server = ServerSettings(options, run_options, tape_options)
    toolset, shown = opened(server, "http"), not server.hides_days if pages is None else pages

    def announce(url: str) -> None:
        emit({"url": url, "toolset": toolset.name, "pages": shown}, as_json, _show)

    listen(api(toolset, shown), address, announce)


def _show(serving: dict[str, object]) -> None:
    print("Serving the {toolset} tools at {url}/v1/, as {url}/openapi.json describes.".format_map(serving))
    if serving["pages"]:
        print(f"Stored runs are at {serving['url']}/")
