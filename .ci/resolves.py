"""Checks that the dependencies resolve, as wheels, on each platform and each Python that we declare."""

import json
import os
import subprocess
import sys
import tomllib
from concurrent.futures import ThreadPoolExecutor
from itertools import product
from pathlib import Path

ROOT = Path(__file__).parents[1]
INTEL_MAC = "x86_64-apple-darwin"
PLATFORMS = (
    "x86_64-manylinux_2_28",
    "aarch64-manylinux_2_28",
    "x86_64-pc-windows-msvc",
    INTEL_MAC,
    "aarch64-apple-darwin",
)
# onnxruntime has no wheel for these on an Intel Mac or macOS 13, as the README says.
NOT_ON_OLDER_MACS = {"3.14"}


def python_range(minors: list[int]) -> str:
    return f">=3.{minors[0]},<3.{minors[-1] + 1}"


def declared_pythons() -> list[str]:
    """The classifiers name them. The Desktop bundle picks its own Python, so it allows those that work on every Mac."""
    project = tomllib.loads((ROOT / "pyproject.toml").read_text("utf-8"))["project"]
    minors = sorted(int(one.split(".")[1]) for one in project["classifiers"] if "Python :: 3." in one)
    if project["requires-python"] != python_range(minors):
        sys.exit(f"By the classifiers, requires-python must say {python_range(minors)}.")
    bundle = json.loads((ROOT / "integrations/claude-desktop/manifest.json").read_bytes())
    everywhere = python_range([minor for minor in minors if f"3.{minor}" not in NOT_ON_OLDER_MACS])
    if bundle["compatibility"]["runtimes"]["python"] != everywhere:
        sys.exit(f"The Desktop bundle's manifest must say {everywhere}.")
    return [f"3.{minor}" for minor in minors]


def resolves(platform: str, python: str) -> bool:
    # Without --only-binary, as users install: pip and uv then take the newest version, and compile it if need be.
    command = "uv pip compile pyproject.toml --extra documents --format pylock.toml --quiet"
    chosen = subprocess.check_output(
        [*command.split(), "--python-platform", platform, "--python-version", python],
        cwd=ROOT,
        env=os.environ | {"MACOSX_DEPLOYMENT_TARGET": "14.0" if python in NOT_ON_OLDER_MACS else "13.0"},
        encoding="utf-8",
    )
    lacking = [
        f"{one['name']} {one['version']}" for one in tomllib.loads(chosen)["packages"] if "wheels" not in one
    ]
    verdict = f"no wheel for {', '.join(lacking)}" if lacking else "resolves"
    print(f"{platform}, Python {python}: {verdict}")
    return not lacking


if __name__ == "__main__":
    targets = set(product(PLATFORMS, declared_pythons())) - set(product([INTEL_MAC], NOT_ON_OLDER_MACS))
    with ThreadPoolExecutor(3) as pool:
        checks = [pool.submit(resolves, *target) for target in sorted(targets)]
    sys.exit(not all(check.result() for check in checks))
