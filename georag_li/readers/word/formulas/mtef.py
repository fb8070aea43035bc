"""MTEF, the binary form of Equation Editor (versions 2 and 3) and MathType (version 5) formulas, as a tree."""

from dataclasses import dataclass, field

END, LINE, CHAR, TEMPLATE, PILE, MATRIX, EMBELLISHMENT, RULER, FONT, SIZE = range(10)
COLOUR, COLOUR_DEFINITION, FONT_DEFINITION, PREFERENCES, ENCODING = range(15, 20)
FUTURE = 100
NUDGED, HAS_RULER, HAS_SPACING, IS_EMPTY = 0x08, 0x02, 0x04, 0x01
MAX_DEPTH = 80


@dataclass
class Node:
    kind: int
    code: int = 0  # a character, a template's selector, an embellishment, or a matrix's columns
    variant: int = 0  # a character's typeface, or a template's variation
    children: list["Node"] = field(default_factory=list)


class Mtef:
    """Raises ValueError or IndexError on data that it can't follow."""

    def __init__(self, data: bytes) -> None:
        self._data, self._position = data, 5
        self.version = data[0]
        if self.version not in (2, 3, 5):
            raise ValueError(f"MTEF version {self.version}")
        if self.version == 5:
            self._skip_string()
            self._position += 1
        self.nodes = self._list(0)
        self.rest = data[self._position :]

    def _byte(self) -> int:
        self._position += 1
        return self._data[self._position - 1]

    def _short(self) -> int:
        return self._byte() | self._byte() << 8

    def _count(self) -> int:
        return self._short() if (first := self._byte()) == 0xFF else first

    def _skip(self, count: int) -> None:
        self._position += count

    def _skip_string(self) -> None:
        self._position = self._data.index(0, self._position) + 1

    def _list(self, depth: int) -> list[Node]:
        if depth > MAX_DEPTH:
            raise ValueError("nested too deeply")
        nodes = []
        while depth or self._position < len(self._data):
            tag = self._byte()
            kind = tag if self.version == 5 else tag & 0x0F
            if kind == END:
                break
            if kind > EMBELLISHMENT:
                self._skip_setting(kind)
                continue
            options = self._byte() if self.version == 5 else tag >> 4
            if options & NUDGED and (self._byte(), self._byte()) == (128, 128):
                self._skip(4)
            nodes.append(self._node(kind, options, depth + 1))
            while kind == EMBELLISHMENT and self.version == 3 and (code := self._byte()):  # it lists them up to a zero
                nodes.append(Node(kind, code))
        return nodes

    def _node(self, kind: int, options: int, depth: int) -> Node:
        node = Node(kind)
        if kind == CHAR:
            return self._character(options, depth)
        if kind == EMBELLISHMENT:
            return Node(kind, self._byte())
        if kind == TEMPLATE:
            node.code, node.variant = self._byte(), self._byte()
            if self.version == 5 and node.variant & 0x80:
                node.variant = node.variant & 0x7F | self._byte() << 8
            self._skip(1)
        elif kind == MATRIX:
            self._skip(3)
            rows, node.code = self._byte(), self._byte()
            self._skip((rows + 4) // 4 + (node.code + 4) // 4)  # two bits for each line between and around them
        else:
            self._skip(2 if kind == PILE or options & HAS_SPACING else 0)
            if options & HAS_RULER:
                self._skip(self._data[self._position] == RULER)  # MathType leaves this tag out
                self._skip_setting(RULER)
        node.children = [] if kind == LINE and options & IS_EMPTY else self._list(depth)
        return node

    def _character(self, options: int, depth: int) -> Node:
        if self.version == 5:
            typeface = self._count() - 128
            code = 0xFFFD if options & 0x20 else self._short()
            self._skip(1 if options & 0x04 else 2 if options & 0x10 else 0)  # its place in the font
        else:
            typeface, code = self._byte() - 128, self._short() if self.version == 3 else self._byte()
        is_embellished = options & (0x01 if self.version == 5 else 0x02)
        return Node(CHAR, code, typeface, self._list(depth) if is_embellished else [])

    def _skip_setting(self, kind: int) -> None:
        if kind == RULER:
            self._skip(3 * self._byte())
        elif kind == FONT:
            self._skip(2)
            if self.version < 5:
                self._skip_string()
        elif kind == SIZE:
            self._skip({100: 3, 101: 2}.get(self._byte(), 1))
        elif kind == COLOUR:
            self._count()
        elif kind == COLOUR_DEFINITION:
            options = self._byte()
            self._skip(8 if options & 0x01 else 6)
            if options & 0x04:
                self._skip_string()
        elif kind in (FONT_DEFINITION, ENCODING):
            self._skip(kind == FONT_DEFINITION)
            self._skip_string()
        elif kind == PREFERENCES:
            self._skip_preferences()
        elif kind >= FUTURE:
            self._skip(self._count())
        elif kind > ENCODING:
            raise ValueError(f"MTEF record {kind}")

    def _skip_preferences(self) -> None:
        self._skip(1)
        for _ in ("sizes", "spacings"):  # each a run of half-bytes that ends in F
            left = self._byte()
            while left > 0:
                byte = self._byte()
                left -= (byte >> 4 == 0xF) + (byte & 0xF == 0xF)
        for _ in range(self._byte()):
            self._skip(self._count() != 0)
