"""The `georag` command. Heavy modules are imported within each command, so that help is quick."""

from georag_li.cli import commands, measuring, reviewing
from georag_li.cli.common import app

__all__ = ["app", "commands", "measuring", "reviewing"]
