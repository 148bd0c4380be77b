"""Importing this uses each operation of `crashes.py` once, so that a process forked afterwards starts warm."""

import gc
import tempfile
from contextlib import closing
from dataclasses import replace
from pathlib import Path

import zstandard  # noqa: F401

from mempalace.config import load_settings
from mempalace.ops import route

with (
    tempfile.TemporaryDirectory() as folder,
    closing(route.open_context(load_settings(folder), "warm")) as opened,
):
    ctx, file = replace(opened, by_meaning=False), str(Path(folder, "backup"))
    drawer_id = route.call(ctx, "add_drawer", {"wing": "w", "content": "A c1.", "date": "2025-03-01"})[
        "drawer_id"
    ]
    for name, arguments in {
        "update_drawer": {"drawer_id": drawer_id, "content": "The c2 amber.\nThe c3 birch."},
        "search": {"query": "c3", "wing": "w"},
        "forget": {"query": "c3", "unit": "sentence", "dry_run": False},
        "backup": {"file": file},
        "restore": {"file": file, "replace": True},
        "delete_drawer": {"drawer_id": drawer_id},
    }.items():
        route.call(ctx, name, arguments)
gc.freeze()
