"""`python -m mempalace.models.conversion REPOSITORY FOLDER`: fetch a pinned model, check it and convert it."""

import json
import sys
from pathlib import Path

from mempalace.errors import PalaceError
from mempalace.files import replace
from mempalace.models import hub
from mempalace.models.converted import Converted
from mempalace.models.pinned import BY_REPOSITORY, CONFIG, TOKENIZER, WEIGHTS


def main(repository: str, folder: str) -> int:
    target = Converted(BY_REPOSITORY[repository], Path(folder))
    with target.lock():
        try:
            if not target.is_whole():  # another process may have got here first
                convert(target)
        except Exception as error:
            said = (
                str(error) if isinstance(error, PalaceError) else f"Converting {repository} failed: {error}."
            )
            target.failure.write_text(said, encoding="utf-8")
            return 1
    return 0


def convert(target: Converted) -> None:
    from safetensors import safe_open

    from mempalace.models.conversion.encoders import build

    repository, revision, hashes, _ = target.pinned
    files = {name: hub.fetch(repository, revision, name, sha256) for name, sha256 in hashes.items()}
    with safe_open(files[WEIGHTS], "numpy") as weights:
        model = build(json.loads(files[CONFIG].read_bytes()), weights.get_tensor)
    _write(target.model, model.SerializeToString())
    _write(target.tokenizer, files[TOKENIZER].read_bytes())
    _write(target.checksums, target.present_checksums())


def _write(path: Path, content: bytes) -> None:
    # Always the same name, so that what a killed run left is written over. The lock keeps others out.
    partial = path.with_name("partial")
    partial.write_bytes(content)
    replace(partial, path)


if __name__ == "__main__":
    sys.exit(main(*sys.argv[1:]))
