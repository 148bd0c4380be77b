"""Which embedder the settings name, and where its files are."""

from pathlib import Path

from mempalace import environment
from mempalace.config import EmbedderSettings
from mempalace.errors import PalaceError
from mempalace.files import expanded
from mempalace.language.languages import Languages
from mempalace.models import hub
from mempalace.models.pinned import ENGLISH_EMBEDDER, MULTILINGUAL_EMBEDDER, TOKENIZER

_USUAL_FILE = "onnx/model.onnx"
_ADVICE = "Filing and keyword search work without it. When online, `mempalace reindex` fetches it."


def chosen(settings: EmbedderSettings, languages: Languages) -> EmbedderSettings:
    """The model that the user has named, or else the one for the languages."""
    is_named = "model" in settings.model_fields_set or settings.url or settings.revision or settings.file
    if is_named or languages.are_english:
        return settings
    return settings.model_copy(update={"model": MULTILINGUAL_EMBEDDER.repository})


def identity(settings: EmbedderSettings) -> str:
    """Everything that decides a passage's vector. Vectors of two identities are never compared."""
    prefix = f" prefix={settings.passage_prefix!r}" if settings.passage_prefix else ""
    if settings.url:
        return f"endpoint:{settings.model}{prefix}"
    revision, file = _revision_and_file(settings)
    return f"{settings.model}@{revision or 'main'} {file} {settings.pooling} {settings.max_tokens}{prefix}"


def locate(settings: EmbedderSettings, *, download: bool) -> tuple[Path, Path]:
    """The ONNX file and the tokenizer. With `download` they are checked, and fetched unless they are whole."""
    revision, file = _revision_and_file(settings)
    folder = expanded(settings.model)
    if settings.model.startswith("."):
        folder = environment.config_dir() / folder
    if folder.is_absolute():
        return _in_folder(folder / file), _in_folder(folder / TOKENIZER)
    if _is_converted(settings):
        return _converted(download)
    return _from_hub(settings.model, revision, file, download), _from_hub(
        settings.model, revision, TOKENIZER, download
    )


def _revision_and_file(settings: EmbedderSettings) -> tuple[str | None, str]:
    if settings.model == ENGLISH_EMBEDDER.repository:
        return settings.revision or ENGLISH_EMBEDDER.revision, settings.file or str(ENGLISH_EMBEDDER.onnx)
    return settings.revision, settings.file or _USUAL_FILE


def _is_converted(settings: EmbedderSettings) -> bool:
    """Whoever has the repository's own ONNX file keeps it. Both give the same vectors, up to rounding."""
    is_as_pinned = settings.model == MULTILINGUAL_EMBEDDER.repository and not (
        settings.revision or settings.file
    )
    return is_as_pinned and not hub.cached(settings.model, None, _USUAL_FILE)


def _in_folder(path: Path) -> Path:
    if not path.is_file():
        raise PalaceError(f"The model has no {path}.", "Check `embedder.model` and `.file`.")
    return path


def _converted(download: bool) -> tuple[Path, Path]:
    from mempalace.models.converted import Converted

    converted = Converted(MULTILINGUAL_EMBEDDER)
    if not converted.is_whole():
        if not download:
            raise _not_here(MULTILINGUAL_EMBEDDER.repository)
        converted.start().join()
        if not converted.is_whole():
            raise PalaceError(converted.last_failure() or "The model could not be converted.", _ADVICE)
    return converted.model, converted.tokenizer


def _from_hub(repository: str, revision: str | None, file: str, download: bool) -> Path:
    if not download:
        if path := hub.cached(repository, revision, file):
            return path
        raise _not_here(repository)
    is_pinned = (repository, revision) == (ENGLISH_EMBEDDER.repository, ENGLISH_EMBEDDER.revision)
    try:
        return hub.fetch(repository, revision, file, ENGLISH_EMBEDDER.sha256.get(file) if is_pinned else None)
    except PalaceError as error:
        raise PalaceError(error.message, _ADVICE) from error


def _not_here(repository: str) -> PalaceError:
    return PalaceError(f"The model {repository} is not downloaded yet.", _ADVICE)
