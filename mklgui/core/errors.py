"""The two ways that work ends early without it being a fault of the program."""


class Refusal(ValueError):
    """The request cannot be met. The message names the cause and what to change, in a sentence or two.

    `setting` names the field at fault, so that the window can show the message beside its control.
    """

    def __init__(self, message: str, setting: str | None = None) -> None:
        super().__init__(message)
        self.setting = setting


class Cancelled(Exception):
    """The user asked the work to stop."""
