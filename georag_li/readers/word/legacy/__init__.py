"""Word 97–2003 and RTF files. Each is rebuilt as the XML of a .docx, so that one reader gives all three their blocks."""
