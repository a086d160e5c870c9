"""The errors that users are meant to see."""


class InputError(ValueError):
    """The input cannot be used; the message names the cause and, where there is one, the cure."""


class TooLargeError(InputError):
    """The input is past a stated limit."""


class NotExactError(ValueError):
    """A value was asked of a result that only has bounds."""
