"""Bytes to text, for everything that people and their tools write."""


def decode(data: bytes) -> str | None:
    """The text with LF line ends and no BOM, or None when the bytes are not text."""
    from charset_normalizer import from_bytes

    match = from_bytes(
        data,
        # Further code pages would take short Windows-1252 texts for their own.
        cp_isolation=["utf_8", "utf_16", "cp1252"],
        # A text that mentions a charset is not declaring one.
        preemptive_behaviour=False,
        # Judged a byte at a time and without a language, UTF-8 cannot score worse than its
        # Windows-1252 misreading. Given a step for every byte, the library judges the whole instead.
        chunk_size=1,
        steps=max(1, min(len(data) - 1, 1000)),
        language_threshold=2,
        # A lone punctuation mark scores 1 and a control character 8.
        threshold=1.05,
    ).best()
    if match is None:
        return None
    return str(match).removeprefix("\ufeff").replace("\r\n", "\n").replace("\r", "\n")
