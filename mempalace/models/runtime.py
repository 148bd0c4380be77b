"""Loading an ONNX model and its tokenizer."""

import sys
from contextlib import suppress
from pathlib import Path
from typing import Any

from mempalace import environment
from mempalace.errors import PalaceError

_WINDOWS_ADVICE = (
    "It needs Microsoft's Visual C++ runtime: install https://aka.ms/vs/17/release/vc_redist.x64.exe."
)


def import_remedy(error: Exception) -> str:
    """The wheels of onnxruntime and Chroma need the C++ runtime, and do not bring it."""
    if sys.platform == "win32" and not isinstance(error, ModuleNotFoundError):
        return _WINDOWS_ADVICE
    return "It needs the C++ runtime: install libstdc++." if "libstdc++" in str(error) else "Reinstall it."


def require() -> None:
    """Fails, naming the cause, where no model can run."""
    environment.forbid_runtime_telemetry()
    try:
        import onnxruntime  # noqa: F401
        import tokenizers  # noqa: F401
    except (ImportError, OSError) as error:
        raise PalaceError(
            f"No model can run, because onnxruntime or tokenizers cannot be imported: {str(error).rstrip('.')}.",
            f"{import_remedy(error)} Filing and keyword search work without it.",
        ) from error


def load(model: Path, tokenizer: Path, *, max_tokens: int | None) -> tuple[Any, Any]:
    """An `InferenceSession`, and a tokenizer that cuts a text off at `max_tokens`."""
    require()
    import onnxruntime
    from tokenizers import Tokenizer, Truncation

    options = onnxruntime.SessionOptions()
    # One thread for each text, and several texts at once, beats several threads on one text.
    options.intra_op_num_threads = 1
    options.enable_mem_pattern = False  # it would keep a plan for every length of text
    options.log_severity_level = 3
    onnxruntime.disable_telemetry_events()  # on Windows they go to the system, whatever the variable
    try:
        editable = Tokenizer.from_file(str(tokenizer))
        editable.truncation = Truncation(max_length=max_tokens) if max_tokens else None
        editable.padding = None
        compiled = editable.compile()
        del editable  # it is as large as the model
        session = onnxruntime.InferenceSession(str(model), options, ["CPUExecutionProvider"])
    except Exception as error:  # onnxruntime's errors share no narrower base
        raise PalaceError(
            f"Cannot load {model} with {tokenizer.name}: {error}",
            "`mempalace doctor --fix` fetches a damaged model from the hub again. Replace one of your own.",
        ) from error
    return_freed_memory()
    return session, compiled


def return_freed_memory() -> None:
    """glibc would keep most of what a model took, in case the process wants it again."""
    if sys.platform == "linux":
        import ctypes

        with suppress(AttributeError):  # musl has no such function
            ctypes.CDLL(None).malloc_trim(0)
