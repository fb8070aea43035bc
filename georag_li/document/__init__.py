"""The one model that every format is read into."""

from georag_li.document.model import Block, Box, Kind, Locator, ParsedFile, Problem, Status
from georag_li.document.table import Table

__all__ = ["Block", "Box", "Kind", "Locator", "ParsedFile", "Problem", "Status", "Table"]
