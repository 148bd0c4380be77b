"""Which model the settings name, and where its files are."""

from pathlib import Path

from mempalace import environment
from mempalace.config import DEFAULT_MODEL, EmbedderSettings
from mempalace.errors import PalaceError

_DEFAULT_REVISION = "751bff37182d3f1213fa05d7196b954e230abad9"
_TOKENIZER = "tokenizer.json"


def identity(settings: EmbedderSettings) -> str:
    """Everything that decides a passage's vector. Vectors of two identities are never compared."""
    prefix = f" prefix={settings.passage_prefix!r}" if settings.passage_prefix else ""
    if settings.url:
        return f"endpoint:{settings.model}{prefix}"
    revision, file = _pinned(settings)
    return f"{settings.model}@{revision or 'main'} {file} {settings.pooling} {settings.max_tokens}{prefix}"


def locate(settings: EmbedderSettings, *, download: bool) -> tuple[Path, Path]:
    """The ONNX file and the tokenizer."""
    revision, file = _pinned(settings)
    folder = Path(settings.model).expanduser()
    if settings.model.startswith("."):
        folder = environment.config_dir() / folder
    if not folder.is_absolute():
        return _from_hub(settings.model, revision, file, download), _from_hub(
            settings.model, revision, _TOKENIZER, download
        )
    for name in (file, _TOKENIZER):
        if not (folder / name).is_file():
            raise PalaceError(f"The model has no {folder / name}.", "Check `embedder.model` and `.file`.")
    return folder / file, folder / _TOKENIZER


def _pinned(settings: EmbedderSettings) -> tuple[str | None, str]:
    if settings.model == DEFAULT_MODEL:
        return settings.revision or _DEFAULT_REVISION, settings.file or "onnx/model_quantized.onnx"
    return settings.revision, settings.file or "onnx/model.onnx"


def _from_hub(repository: str, revision: str | None, file: str, download: bool) -> Path:
    import huggingface_hub

    try:
        # The cache first: once a model is here, nothing leaves the machine.
        cached = huggingface_hub.try_to_load_from_cache(repository, file, revision=revision)
        if isinstance(cached, str):
            return Path(cached)
        if download:
            # Offline this fails at once, whereas the download would retry for half a minute.
            huggingface_hub.get_hf_file_metadata(
                huggingface_hub.hf_hub_url(repository, file, revision=revision)
            )
            return Path(huggingface_hub.hf_hub_download(repository, file, revision=revision))
        problem = "is not downloaded yet"
    except Exception as error:  # the hub's client raises its own errors and those of its HTTP library
        problem = f"could not be downloaded ({type(error).__name__}: {file})"
    raise PalaceError(
        f"The model {repository} {problem}.",
        "Filing and keyword search work without it. When online, `mempalace reindex` fetches it.",
    )
