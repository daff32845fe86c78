"""The one error that callers are meant to show to people."""


class InputError(ValueError):
    """Input that cannot be used. The message is one line that names the cause; nothing was changed."""
