"""`python -m tiercel`."""

from tiercel.faces.cli.app import main

main()
