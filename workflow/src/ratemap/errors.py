"""The error that is the user's to mend."""


class InputError(ValueError):
    """Bad input. The message names the cause and is shown with no traceback."""
