"""Flexbox, in rows of text. Widths flow down the tree and rows come back up."""

from itertools import zip_longest

from openprogram.ink.nodes import Node, Props, Size
from openprogram.text.rows import CARET, GUTTER, Row, blank, clip, pad, row_width

UNLIMITED = 1 << 30
_BORDERS = {"single": "┌┐└┘─│", "round": "╭╮╰╯─│", "double": "╔╗╚╝═║", "bold": "┏┓┗┛━┃"}


def draw(node: Node, width: int, limit: int = UNLIMITED, fill: bool = False) -> list[Row]:
    """At most `limit` rows of at most `width` cells; with `fill`, exactly `limit` rows."""
    # Only the latest is kept, so the last size that a Canvas was given is the one on screen.
    if node.drawn_at != (width, limit, fill):
        node.rows, node.drawn_at = _draw(node, width, limit, fill), (width, limit, fill)
    return node.rows


def _draw(node: Node, width: int, limit: int, fill: bool) -> list[Row]:
    props = node.props
    if (height := _resolve(props.height, limit)) is not None:
        limit, fill = min(height, limit), True
    limit = min(limit, _resolve(props.max_height, limit) or limit)
    if width <= 0 or limit <= 0:
        return [()] * limit if fill else []
    if props.draw:
        return _fit(list(props.draw(width, limit)), limit, fill)
    top, right, bottom, left = _insets(props)
    inner_width, inner_limit = max(width - left - right, 0), max(limit - top - bottom, 0)
    arrange = _row if props.is_row else _column
    rows = arrange(node, inner_width, inner_limit, fill)
    if len(rows) < (least := min(props.min_height - top - bottom, inner_limit)):
        rows = _fit(arrange(node, inner_width, least, True), least, True)
    rows = _fit(rows, inner_limit, fill)
    return (
        _fit(_decorate(rows, props, width), limit, fill) if top or right or bottom or left else rows
    )


def _column(node: Node, width: int, limit: int, fill: bool) -> list[Row]:
    props, children = node.props, node.children
    stretches = props.align == "stretch"
    widths = [_outer_width(child, width, stretches) for child in children]
    grows = [child.props.grow * fill for child in children]
    blocks = [
        [()] * child.props.min_height if grow else draw(child, own_width, limit)
        for child, own_width, grow in zip(children, widths, grows, strict=True)
    ]
    room = limit - props.gap * (len(children) - 1)
    heights, floors = list(map(len, blocks)), [child.props.min_height for child in children]
    if sum(heights) > room:  # whatever has the caret keeps a row
        floors = [
            floor or any(CARET in row for row in block)
            for floor, block in zip(floors, blocks, strict=True)
        ]
    heights = _flex(heights, grows, [child.props.shrink for child in children], floors, room)
    lead, between = _spacing(props, room - sum(heights) if fill else 0, len(children))
    rows: list[Row] = [()] * lead
    for number, child in enumerate(children):
        block = blocks[number]
        if grows[number] or heights[number] != len(block):
            block = draw(child, widths[number], heights[number], bool(grows[number]))
        if indent := blank(_offset(props.align, width - widths[number])):
            block = [indent + row for row in block]
        rows += [()] * between[number] + block
    return rows


def _row(node: Node, width: int, limit: int, fill: bool) -> list[Row]:
    props, children = node.props, node.children
    room = width - props.gap * (len(children) - 1)
    widths = _flex(
        [
            child.props.min_width if child.props.grow else _outer_width(child, width, False)
            for child in children
        ],
        [child.props.grow for child in children],
        [child.props.shrink for child in children],
        [child.props.min_width for child in children],
        room,
    )
    stretches = props.align == "stretch"
    pairs = list(zip(children, widths, strict=True))
    blocks = [draw(child, cells, limit, fill and stretches) for child, cells in pairs]
    height = limit if fill else max(map(len, blocks), default=0)
    if stretches:
        blocks = [
            draw(child, cells, height, True) if child.children and len(block) < height else block
            for (child, cells), block in zip(pairs, blocks, strict=True)
        ]
    columns = [[()] * _offset(props.align, height - len(block)) + block for block in blocks]
    lead, between = _spacing(props, room - sum(widths), len(children))
    return [
        clip(_join(pieces, widths, lead, between), width)
        for pieces in zip_longest(*columns, fillvalue=())
    ]


def _join(pieces: tuple[Row, ...], widths: list[int], owed: int, between: list[int]) -> Row:
    """Side by side, with no spaces after the last thing shown."""
    row: Row = ()
    for piece, width, gap in zip(pieces, widths, between, strict=True):
        owed += gap
        if piece:
            row, owed = row + blank(owed) + piece, -row_width(piece)
        owed += width
    return row


def _flex(
    sizes: list[int], grows: list[int], shrinks: list[int], floors: list[int], room: int
) -> list[int]:
    spare = room - sum(sizes)
    if spare >= 0:
        return [size + extra for size, extra in zip(sizes, _share(spare, grows), strict=True)]
    while spare < 0:
        slack = [size - floor for size, floor in zip(sizes, floors, strict=True)]
        weights = [max(each, 0) * shrink for each, shrink in zip(slack, shrinks, strict=True)]
        if not any(weights):
            break
        cuts = [
            min(cut, max(most, 0)) for cut, most in zip(_share(-spare, weights), slack, strict=True)
        ]
        sizes = [size - cut for size, cut in zip(sizes, cuts, strict=True)]
        spare += sum(cuts)
    return sizes


def _share(total: int, weights: list[int]) -> list[int]:
    """Whole parts in proportion to `weights`, which add up to `total` if any weight is set."""
    shares, left = [], sum(weights)
    for weight in weights:
        shares.append(round(total * weight / left) if weight else 0)
        total, left = total - shares[-1], left - weight
    return shares


def _spacing(props: Props, spare: int, count: int) -> tuple[int, list[int]]:
    """The space before all children, and before each."""
    weights = [int(number > 0) for number in range(count)]
    extra = _share(max(spare, 0) if props.justify == "between" else 0, weights)
    gaps = [props.gap * weight + more for weight, more in zip(weights, extra, strict=True)]
    return _offset(props.justify, spare), gaps


def _offset(alignment: str, spare: int) -> int:
    return max(spare if alignment == "end" else spare // 2 if alignment == "center" else 0, 0)


def _outer_width(node: Node, available: int, stretches: bool) -> int:
    props = node.props
    width = _resolve(props.width, available)
    if width is None:
        width = available if stretches else _content_width(node, available)
    width = min(width, _resolve(props.max_width, available) or width)
    return min(max(width, props.min_width), available)


def _content_width(node: Node, available: int) -> int:
    props = node.props
    if props.draw:
        return props.content_width() if props.content_width else available
    _, right, _, left = _insets(props)
    widths = [
        _outer_width(child, max(available - left - right, 0), False) for child in node.children
    ]
    if props.is_row:
        return left + right + sum(widths) + props.gap * max(len(widths) - 1, 0)
    return left + right + max(widths, default=0)


def _resolve(size: Size, whole: int) -> int | None:
    if isinstance(size, str):
        return None if whole > UNLIMITED // 2 else int(whole * float(size.removesuffix("%")) / 100)
    return size


def _insets(props: Props) -> tuple[int, int, int, int]:
    top, right, bottom, left = props.padding
    return (top + 1, right + 1, bottom + 1, left + 1) if props.border else props.padding


def _decorate(rows: list[Row], props: Props, width: int) -> list[Row]:
    top, _, bottom, left = props.padding
    indent = blank(left, GUTTER)
    rows = [()] * top + [row and indent + row for row in rows] + [()] * bottom
    if not props.border:
        return rows
    top_left, top_right, bottom_left, bottom_right, flat, upright = list(_BORDERS[props.border])
    side, style = ((upright, props.border_style),), props.border_style
    framed = [
        ((top_left + flat * (width - 2) + top_right, style),),
        *(side + pad(row, width - 2) + side for row in rows),
        ((bottom_left + flat * (width - 2) + bottom_right, style),),
    ]
    return [clip(row, width) for row in framed]


def _fit(rows: list[Row], limit: int, fill: bool) -> list[Row]:
    """What doesn't fit is cut from the end, unless that would hide the caret."""
    if len(rows) > limit:
        caret = next((number for number, row in enumerate(rows) if CARET in row), 0)
        start = max(caret + 1 - limit, 0)
        return rows[start : start + limit]
    return rows + [()] * (limit - len(rows)) if fill else rows
