"""Images, audio and video are filed as a few lines that describe them. The file itself stays where it is."""

import datetime as dt
from pathlib import Path

_KINDS = {
    "image": ".jpg .jpeg .png .gif .webp .heic .heif .avif .tif .tiff .bmp .svg .dng",
    "audio": ".mp3 .m4a .wav .flac .ogg .opus .aac .aiff",
    "video": ".mp4 .mov .m4v .mkv .webm .avi",
}
_CAPTIONS = (".txt", ".md", ".srt", ".vtt", ".TXT", ".MD", ".SRT", ".VTT")
_EXIF, _TAKEN = 0x8769, 0x9003


def media_kind(path: Path) -> str | None:
    return next((kind for kind, suffixes in _KINDS.items() if path.suffix.lower() in suffixes.split()), None)


def caption_file(path: Path) -> Path | None:
    """For `dog.jpg`: `dog.jpg.txt`, `dog.txt`, or the like in Markdown or as subtitles."""
    files = (path.with_name(stem + suffix) for stem in (path.name, path.stem) for suffix in _CAPTIONS)
    return next((file for file in files if file.is_file() and not file.is_symlink()), None)


def taken_at(path: Path) -> dt.datetime | None:
    """When the camera says that a photo was taken, by its own clock."""
    import warnings

    from PIL import Image

    try:
        with warnings.catch_warnings(action="ignore"), Image.open(path) as image:
            written = str(image.getexif().get_ifd(_EXIF).get(_TAKEN))
        return dt.datetime.strptime(written[:19], "%Y:%m:%d %H:%M:%S").astimezone()
    except (OSError, ValueError, SyntaxError, OverflowError, Image.DecompressionBombError):
        return None


def descriptor(kind: str, shown_path: str, taken: dt.datetime | None, caption: str) -> str:
    lines = [f"{kind.capitalize()}: {shown_path}"]
    if taken:
        lines.append(f"Taken: {taken:%Y-%m-%d %H:%M}")
    if caption.strip():
        lines.append(f"Caption: {caption.strip()}")
    return "\n".join(lines)
