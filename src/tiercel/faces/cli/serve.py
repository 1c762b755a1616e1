"""`tiercel serve`."""

import sys

from tiercel.faces.cli.output import AsJson, emit
from tiercel.faces.cli.run_options import RunFlags
from tiercel.faces.cli.server_options import ListeningFlags, OfferFlags
from tiercel.faces.cli.tape_options import TapeFlags, expand
from tiercel.faces.http.api import api
from tiercel.faces.listener import listen
from tiercel.operations.remote.terms import Terms
from tiercel.operations.remote.toolsets import open_toolset


@expand
def serve(
    offer: OfferFlags,
    run_options: RunFlags,
    tape_options: TapeFlags,
    listening: ListeningFlags,
    as_json: AsJson = False,
) -> None:
    """Serve the HTTP API and the pages of stored runs. Whatever these flags set, no caller can change."""
    address = listening.address()
    toolset = open_toolset(Terms(offer, run_options.parsed(), tape_options), "http")

    def announce(url: str) -> None:
        emit({"url": url, "toolset": toolset.name}, as_json, _show)
        sys.stdout.flush()

    listen(api(toolset), address, announce)


def _show(serving: dict[str, str]) -> None:
    print("Serving the {toolset} tools at {url}/v1/, as {url}/openapi.json describes.".format_map(serving))
