"""Telling a change of formatting, such as a Markdown formatter makes, from a change in what a document says."""

from fde_engine.documents.items import Item


def reads_the_same(text: str, other: str) -> bool:
    return text.split() == other.split()


def is_same_item(item: Item, other: Item) -> bool:
    return item.meaning() == other.meaning()
