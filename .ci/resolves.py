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
PLATFORMS = (
    "x86_64-manylinux_2_28",
    "aarch64-manylinux_2_28",
    "x86_64-pc-windows-msvc",
    "x86_64-apple-darwin",
    "aarch64-apple-darwin",
)
OLDEST_MACOS = "13.0"


def declared_pythons() -> list[str]:
    """The classifiers name them, and `requires-python` and the Desktop bundle must allow no others."""
    project = tomllib.loads((ROOT / "pyproject.toml").read_text("utf-8"))["project"]
    minors = sorted(int(one.split(".")[1]) for one in project["classifiers"] if "Python :: 3." in one)
    wanted = f">=3.{minors[0]},<3.{minors[-1] + 1}"
    bundle = json.loads((ROOT / "integrations/claude-desktop/manifest.json").read_bytes())
    if {project["requires-python"], bundle["compatibility"]["runtimes"]["python"]} != {wanted}:
        sys.exit(f"By the classifiers, requires-python and the Desktop bundle's manifest must say {wanted}.")
    return [f"3.{minor}" for minor in range(minors[0], minors[-1] + 1)]


def resolves(platform: str, python: str) -> bool:
    # Without --only-binary, as users install: pip and uv then take the newest version, and compile it if need be.
    command = "uv pip compile pyproject.toml --extra documents --format pylock.toml --quiet"
    chosen = subprocess.check_output(
        [*command.split(), "--python-platform", platform, "--python-version", python],
        cwd=ROOT,
        env=os.environ | {"MACOSX_DEPLOYMENT_TARGET": OLDEST_MACOS},
        encoding="utf-8",
    )
    lacking = [
        f"{one['name']} {one['version']}" for one in tomllib.loads(chosen)["packages"] if "wheels" not in one
    ]
    verdict = f"no wheel for {', '.join(lacking)}" if lacking else "resolves"
    print(f"{platform}, Python {python}: {verdict}")
    return not lacking


if __name__ == "__main__":
    with ThreadPoolExecutor(3) as pool:
        checks = [pool.submit(resolves, *target) for target in product(PLATFORMS, declared_pythons())]
    sys.exit(not all(check.result() for check in checks))
