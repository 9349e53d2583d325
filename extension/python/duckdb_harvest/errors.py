class HarvestError(Exception):
    """A failure that the user can act on. The command prints it and exits with status 1."""
