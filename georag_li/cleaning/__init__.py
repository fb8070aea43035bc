"""Blocks to blocks: the steps that every format shares."""

from georag_li.cleaning.characters import clean_characters
from georag_li.cleaning.facts import find_facts
from georag_li.cleaning.furniture import mark_contents, mark_cover
from georag_li.cleaning.glued_headings import split_glued_headings
from georag_li.cleaning.headings import find_headings
from georag_li.cleaning.kinds import mark_captions, mark_lists
from georag_li.cleaning.quality import flag_doubts
from georag_li.cleaning.table_continuations import join_continued_tables
from georag_li.cleaning.table_headers import understand_tables
from georag_li.document import ParsedFile

WORD_TYPES = ("docx", "doc", "rtf")


def clean(parsed: ParsedFile) -> None:
    blocks = clean_characters(parsed.blocks)
    mark_contents(blocks)
    if parsed.file_type in WORD_TYPES:
        mark_cover(blocks)
    blocks = split_glued_headings(blocks)
    mark_captions(blocks)
    find_headings(blocks)
    mark_lists(blocks)
    parsed.blocks = join_continued_tables(blocks)
    understand_tables(parsed.blocks)
    flag_doubts(parsed.blocks)
    find_facts(parsed)
