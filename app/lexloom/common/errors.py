"""User-facing exceptions. Their messages are displayed verbatim, so they must name the cause."""


class UserError(Exception):
    """Base class of every exception whose message is displayed to the user."""


class InputError(UserError):
    """An invalid file, text or option."""


class NotFoundError(UserError):
    """A resource that does not exist, or that is hidden from the current user."""


class ForbiddenError(UserError):
    """An action that the current user's role does not permit."""


class ConflictError(UserError):
    """A change that conflicts with the stored state."""
