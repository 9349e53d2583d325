"""A module per command, named after it.

Each has a `SUMMARY`, `add_arguments(parser)` and `main(given)`, which may return an exit status. All are
imported to build the help, so they import slow libraries only inside `main`.
"""

NEWS = 3
"""The exit status of a command that worked and found something to act on."""
