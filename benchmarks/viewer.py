"""How long each of the viewer's pages takes in Chromium, from the change of address to the painted frame.

python benchmarks/viewer.py PALACE --query "a question" --topic "something with a value"
"""

import argparse
import shutil
import statistics
import subprocess
import sys
from urllib.parse import urlencode

from playwright.sync_api import sync_playwright

from mempalace import Palace

QUIET = ["--disable-background-networking", "--disable-component-update", "--disable-sync", "--disable-quic"]
PLAIN_PAGES = ("sessions", "facts", "map", "tasks", "review", "capture", "forget", "calendar", "today")
TIME_PAGE = """where => new Promise((done, failed) => {
    const main = document.querySelector("main"), start = performance.now();
    new MutationObserver((_, observer) => {
        observer.disconnect();
        if (main.querySelector(".problem")) failed(main.textContent);
        requestAnimationFrame(() => setTimeout(() => done(performance.now() - start)));
    }).observe(main, {childList: true});
    location.hash = `#/${where}`;
})"""


def pages(options: argparse.Namespace) -> dict[str, dict[str, str]]:
    with Palace(options.palace, read_only=True) as palace:
        latest = palace.list_drawers(limit=1)["drawers"][0]
    return {
        "day": {"date": latest["date"]},
        "drawer": {"id": latest["drawer_id"]},
        "search": {"query": options.query},
        "history": {"topic": options.topic},
    } | {name: {} for name in PLAIN_PAGES}


def measure(address: str, options: argparse.Namespace) -> None:
    wanted = pages(options)
    times: dict[str, list[float]] = {name: [] for name in ("opening", *wanted)}
    with sync_playwright() as playwright:
        browser = playwright.chromium.launch(
            executable_path=shutil.which("chromium"), args=[*QUIET, "--disable-gpu"]
        )
        for _ in range(options.rounds):
            with browser.new_page() as page:
                page.goto(address, wait_until="commit")
                page.locator("main[aria-busy=false]").wait_for(state="attached")
                times["opening"].append(page.evaluate("performance.now()"))
                # As a person would, before the first click.
                page.wait_for_timeout(2000)
                for name, parameters in wanted.items():
                    times[name].append(page.evaluate(TIME_PAGE, f"{name}?{urlencode(parameters)}"))
    print(f"{'ms':10}{'first':>8}{'median':>8}{'worst':>8}")
    for name, taken in times.items():
        print(f"{name:10}{taken[0]:8.0f}{statistics.median(taken):8.0f}{max(taken):8.0f}")


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__.partition("\n")[0])
    parser.add_argument("palace")
    parser.add_argument("--query", required=True)
    parser.add_argument("--topic", required=True)
    parser.add_argument("--rounds", type=int, default=7, help="each in a new tab with no cache")
    options = parser.parse_args()
    command = [
        sys.executable,
        "-m",
        "mempalace",
        "ui",
        "--palace",
        options.palace,
        "--read-only",
        "--no-browser",
    ]
    with subprocess.Popen(command, stdout=subprocess.PIPE, text=True) as viewer:
        try:
            measure(viewer.stdout.readline().split()[-1], options)
        finally:
            viewer.terminate()


if __name__ == "__main__":
    main()
