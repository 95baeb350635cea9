"""The program's kinds of failure."""


class JobError(Exception):
    """The job could not be finished."""

    status = 1


class InputError(JobError):
    """The user's flags or files are wrong."""

    status = 2


class UnmetError(JobError):
    """The job was finished, and its results do not meet the scenario's requirements."""

    status = 3
