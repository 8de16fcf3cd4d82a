"""Failures that a user can act on. Each message names the cause and the next step."""


class RedraftError(Exception):
    """Shown to the user as one message, never as a traceback."""

    exit_code = 2


class InputError(RedraftError):
    """A file, setting or argument is wrong."""


class WorkspaceError(RedraftError):
    """The workspace cannot be read or written."""


class ToolError(RedraftError):
    """A tool could not do what a model asked. The model is told, and may try again."""


class ModelError(RedraftError):
    """One call failed. Its case is an error, and the run goes on."""

    exit_code = 3


class ModelUnavailableError(ModelError):
    """No call can succeed (wrong key, unknown model, nothing listening), so the run stops."""


class CancelledError(RedraftError):
    """A person stopped the work, or its cap on calls was reached."""
