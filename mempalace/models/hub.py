"""Files from the Hugging Face hub, by way of its cache."""

import hashlib
from pathlib import Path

from mempalace import files
from mempalace.errors import PalaceError


def is_offline() -> bool:
    import huggingface_hub

    return huggingface_hub.is_offline_mode()


def cached(repository: str, revision: str | None, file: str) -> Path | None:
    """Nothing leaves the machine."""
    import huggingface_hub.constants

    try:
        # Where the hub's documents put a commit's file. Importing its own look-up takes longer than loading a model.
        folder = Path(huggingface_hub.constants.HF_HUB_CACHE, f"models--{repository.replace('/', '--')}")
        if revision and (path := folder / "snapshots" / revision / file).is_file():
            return path
        found = huggingface_hub.try_to_load_from_cache(repository, file, revision=revision)
    except (OSError, ValueError):  # the cache is unreadable, or the name is no repository's
        return None
    return Path(found) if isinstance(found, str) else None


def fetch(repository: str, revision: str | None, file: str, sha256: str | None = None) -> Path:
    """A whole copy. One in the cache is replaced if its hash is wrong or, with no hash to go by, its size."""
    import huggingface_hub

    path = cached(repository, revision, file)
    if path and sha256 and digest(path) == sha256:
        return path
    try:
        # Offline this fails at once, whereas the download would retry for half a minute.
        url = huggingface_hub.hf_hub_url(repository, file, revision=revision)
        size = huggingface_hub.get_hf_file_metadata(url).size
        # Unless forced, the hub's client trusts whatever its cache holds.
        for force in (False, True):
            path = Path(
                huggingface_hub.hf_hub_download(repository, file, revision=revision, force_download=force)
            )
            if digest(path) == sha256 if sha256 else size in (None, path.stat().st_size):
                return path
            files.remove(path)  # so that nothing finds it there
    except Exception as error:  # the hub's client raises its own errors and those of its HTTP library
        raise PalaceError(
            f"The model {repository} could not be downloaded ({type(error).__name__}: {file}).",
            "Check the connection to huggingface.co, and that HF_HUB_OFFLINE is not set.",
        ) from error
    raise PalaceError(
        f"The hub's {file} of {repository} is not the file that was expected, and is not used.",
        "If a mirror or a proxy stands in between, check it.",
    )


def digest(path: Path) -> str:
    with path.open("rb") as file:
        return hashlib.file_digest(file, "sha256").hexdigest()
