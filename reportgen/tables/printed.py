"""Values as Python and R print them into a cell: tensor(0.3), np.float32(0.3), [0.2, 0.8] or c(0.2, 0.8)."""

import re

import pyarrow as pa
import pyarrow.compute as pc

_MAKER = r"(?:(?:tf\.)?[Tt]ensor|[Aa]rray|(?:np|numpy)\.\w+)"
_ONE_VALUE = r"\[*\s*([+-]?[\d.]+(?:[eE][+-]?\d+)?|nan|True|False)\s*\]*"
_WRAPPED = rf"^(?:{_MAKER}\({_ONE_VALUE}(?:, ?[a-z_]+=.*)?\)|\[{_ONE_VALUE}\])$"
_LIST = re.compile(rf"(?s)(?:{_MAKER}\()?\[+([^\[\]]*)\]+(?:,.*)?\)?|c?\((.*)\)")
_SCALAR = re.compile(rf"{_MAKER}\((.*)\)")
_ITEM = re.compile(r"(?s)(.+)\[(\d{1,4})\]")

LIST_LIKE = rf"^(?:{_MAKER}\()?(?:\[|c?\()"


def unwrapped(texts: pa.Array) -> pa.Array:
    """Single values without what is printed around them."""
    if not pc.any(pc.or_(pc.ends_with(texts, ")"), pc.ends_with(texts, "]"))).as_py():
        return texts
    bare = pc.replace_substring_regex(texts, _WRAPPED, r"\1\2")
    return pc.replace_substring_regex(bare, r"^([+-]?\d+)\.$", r"\1")


def items(cell: str) -> list[str] | None:
    """The items of a printed list. NumPy's ... in a long one leaves their positions unknown."""
    found = _LIST.fullmatch(cell)
    if not found or "..." in cell:
        return None
    return [_SCALAR.sub(r"\1", item).strip("'\"") for item in (found[1] or found[2] or "").replace(",", " ").split()]


def item_name(column: str) -> tuple[str, int] | None:
    """The column and the position, from 0, that a name such as probs[1] stands for."""
    found = _ITEM.fullmatch(column)
    return (found[1], int(found[2])) if found else None
