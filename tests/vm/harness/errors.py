# SPDX-License-Identifier: GPL-2.0-only
"""What the harness raises."""


class HarnessError(Exception):
    """A fetch, a build or a guest went wrong. The message is ready to print."""


class CommandFailed(HarnessError):
    """A command in the guest exited with a status other than 0."""


class KernelWarning(HarnessError):
    """The guest's kernel reported a bug."""


class GuestLost(HarnessError):
    """The guest died, or was stopped because it did not answer in time."""
