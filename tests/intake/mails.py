"""Saved mails for tests, in both formats."""

import struct
from email.message import EmailMessage
from itertools import count

_END, _FREE = 0xFFFFFFFE, 0xFFFFFFFF


def mail(body, attachments=None, subtype="plain", charset="utf-8"):
    message = EmailMessage()
    message["From"], message["To"] = "Kim Park <kim@example.com>", "lee@example.com"
    message["Subject"], message["Date"] = "Budget für März", "Mon, 2 Mar 2026 09:15:00 +0100"
    message.set_content(body, subtype, charset=charset, cte="base64")
    for name, data in (attachments or {}).items():
        message.add_attachment(data, "application", "octet-stream", filename=name)
    return message


def properties(header_size, texts=None, numbers=None, **streams):
    """The streams of one object in a .msg file. Texts and numbers are given by the number of their property."""
    table = b"".join(struct.pack("<HH4xQ", 0x40, id, value) for id, value in (numbers or {}).items())
    strings = {f"__substg1.0_{id:04X}001F": text.encode("utf-16-le") for id, text in (texts or {}).items()}
    return {"__properties_version1.0": bytes(header_size) + table, **strings, **streams}


def compound_file(tree):
    """A file of up to 60 kB, from nested dictionaries of streams that are each under 4,096 bytes."""
    entries, small, small_table = [], bytearray(), []

    def enter(name, content):
        entry = {"name": name, "type": 2, "next": _FREE, "child": _FREE, "start": _END, "size": 0}
        entries.append(entry)
        number = len(entries) - 1
        if isinstance(content, dict):
            entry["type"] = 1 if number else 5
            for child in [enter(*pair) for pair in content.items()]:
                entries[child]["next"], entry["child"] = entry["child"], child
        else:
            entry["start"], entry["size"] = _chain(small_table, content, 64), len(content)
            small.extend(_padded(content, 64))
        return number

    enter("Root Entry", tree)
    table = [0xFFFFFFFD]  # The first sector holds this table.
    small_table_bytes = _table_bytes(small_table)
    small_table_start = _chain(table, small_table_bytes, 512)
    entries[0]["start"], entries[0]["size"] = _chain(table, small, 512), len(small)
    directory = b"".join(map(_entry_bytes, entries))
    directory_start = _chain(table, directory, 512)
    header = struct.pack("<8s16x5H10x", bytes.fromhex("d0cf11e0a1b11ae1"), 0x3E, 3, 0xFFFE, 9, 6)
    header += struct.pack(
        "<9I", 1, directory_start, 0, 4096, small_table_start, len(small_table_bytes) // 512, _END, 0, 0
    )
    sectors = [_table_bytes(table), small_table_bytes, _padded(small, 512), _padded(directory, 512)]
    return header.ljust(512, b"\xff") + b"".join(sectors)


def _chain(table, data, size):
    start = len(table)
    table.extend(following for following, _ in zip(count(start + 1), range(0, len(data), size)))
    table[-1] = _END
    return start


def _padded(data, size, filler=b"\0"):
    return bytes(data) + filler * (-len(data) % size)


def _table_bytes(table):
    return _padded(struct.pack(f"<{len(table)}I", *table), 512, b"\xff")


def _entry_bytes(entry):
    name = f"{entry['name']}\0".encode("utf-16-le")
    links = (_FREE, entry["next"], entry["child"])
    return struct.pack("<64sHBB3I36xIQ", name, len(name), entry["type"], 1, *links, entry["start"], entry["size"])
