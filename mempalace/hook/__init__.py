"""The front end for hosts' hooks: the entry point, the text that it injects, and the detached worker."""

from mempalace.hook.entry import main

__all__ = ["main"]
