"""A large table is given as its shape and a sample. The rest is in the original."""

import re

from fde_engine import limits

SAMPLE_ROWS = 100


def shape_of(rows: int, columns: int = 0) -> str:
    return f"{rows:,} rows by {columns:,} columns" if columns else f"{rows:,} lines"


def sampled_warning(name: str, table: str, shape: str) -> str:
    return (
        f"{name} has {table} of {shape}. Its text holds only the first {SAMPLE_ROWS}, so use the original for the rest."
    )


def with_tables_sampled(name: str, markdown: str) -> tuple[str, list[str]]:
    """The Markdown with each large table cut down, and a warning for each."""
    warnings = []

    def sample(table: re.Match[str]) -> str:
        head, rule, *rows = table[0].rstrip("\n").split("\n")
        shape = shape_of(len(rows) + 1, rule.count("|") - 1)
        warnings.append(sampled_warning(name, "a table", shape))
        return "\n".join([head, rule, *rows[: SAMPLE_ROWS - 1], "", f"[A sample. The original has {shape}.]", ""])

    def sample_if_large(table: re.Match[str]) -> str:
        return sample(table) if table[0].count("\n") > limits.TABLE_ROWS + 1 else table[0]

    return re.sub(r"(?m)(?:^\|.*\n)++", sample_if_large, markdown), warnings
