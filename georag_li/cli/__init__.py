"""The `georag` command. Each command imports its work when it runs, so that `--help` is instant."""

from georag_li.cli.commands import app

__all__ = ["app"]
