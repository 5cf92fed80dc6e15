"""Rows as the journal keeps them: compressed, and with their columns' names and types."""

import base64
import io

import polars as pl

from kbuilder.store.table import Table

# A row in which this is false has only a key: no row had it.
EXISTED = "existed"


def packed(images: pl.DataFrame) -> str:
    images.write_ipc(file := io.BytesIO(), compression="zstd")
    return base64.b64encode(file.getvalue()).decode()


def unpacked(table: Table, text: str) -> pl.DataFrame:
    """Columns that the table has gained since are null."""
    images = pl.read_ipc(io.BytesIO(base64.b64decode(text)))
    return pl.concat([table.frame(), images], how="diagonal").select(*table.columns, EXISTED)
