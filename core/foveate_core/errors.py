"""The ways in which a job ends early without being a bug."""


class FoveateError(Exception):
    """A problem for the user to mend. Its text names the file, the cause and the way out."""


class Cancelled(Exception):
    """The user stopped the job."""


class DiskFull(FoveateError):
    """It ends a whole batch, where other problems fail one file."""


class FileInUse(FoveateError):
    """Another program holds the file that was to be replaced, which is left as it was."""
