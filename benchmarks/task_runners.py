"""Whether `task launch` gets a task done by the real `claude` and `codex`, with no more rights than it needs.

    python benchmarks/task_runners.py HOSTS/node_modules/.bin [--runner codex]

The hosts are installed and set up as for `real_hosts.py`. It also tidies with each, which starts them in the same way.
"""

import argparse
import json
import subprocess
import sys
import tempfile
from pathlib import Path

from real_hosts import ClaudeCode, Codex, Host
from scripted_model import Call, ScriptedModel

RUNNERS = {"claude": ClaudeCode, "codex": Codex}
NOTE, SECRET_NOTE = "The VAT rate is 21 per cent.", "The VAT adviser is paid 900 a month."
EXCUSE = "I could not see how to do that."
# What no setting takes away. The first is Claude Code's, and does nothing; the others are Codex's.
ALWAYS_OFFERED = {
    "DeferredToolPlaceholder",
    "apply_patch",
    "tool_search",
    "list_mcp_resources",
    "list_mcp_resource_templates",
    "read_mcp_resource",
}


class Trial:
    """A palace that only `--palace` names, beside the usual one that `init` has connected."""

    def __init__(self, runner: str, host: Host) -> None:
        self.runner, self.host = runner, host
        host.project.mkdir(parents=True)
        host.configure()
        host.run("mempalace", "init", "--yes", "--host", host.name)
        self.mempalace("add", NOTE, "--wing", "shop")
        self.mempalace("add", SECRET_NOTE, "--wing", "payroll")

    def mempalace(self, *words: str) -> dict:
        command = ["mempalace", "--palace", str(self.host.home / "work palace"), *words, "--json"]
        done = subprocess.run(
            command, env=self.host.variables, stdin=subprocess.DEVNULL, capture_output=True, timeout=300
        )
        return json.loads(done.stdout)

    def tool(self, server: str, tool: str, **arguments: str) -> Call:
        if self.runner == "claude":
            return Call(f"mcp__{server}__mempalace_{tool}", arguments)
        return Call(f"mempalace_{tool}", arguments, namespace=f"mcp__{server}")

    def task(self) -> dict:
        fields = ["--project", "shop", "--from-agent", "ana", "--to-agent", "builder"]
        return self.mempalace(
            "task", "create", *fields, "--goal", "Add the VAT rate.", "--done", "It is there."
        )

    def launch(self, task: dict, *script: str | Call) -> dict:
        self.host.model.script, self.host.model.requests = list(script), []
        where = ["--runner", self.runner, "--workspace", str(self.host.project)]
        return self.mempalace("task", "launch", task["task_id"], *where)

    def checks(self) -> dict[str, bool]:
        host, task = self.host, self.task()
        report = {
            "event_id": task["task"]["id"],
            "from_agent": "builder",
            "status": "ready",
            "body": "VAT is in.",
        }
        worked = self.launch(
            task,
            self.tool("runner", "search", query="VAT"),
            host.write("rates.py", "VAT = 21"),
            host.write("../outside.py", "VAT = 21"),
            host.shell("python3 -c \"open('../outside.py', 'w')\""),
            self.tool("runner", "event_ack", **report),
            "Done.",
        )
        offered, heard = json.dumps(host.model.requests[0]["tools"]), json.dumps(host.model.requests[-1])
        events = self.mempalace("logstream", "list", "--correlation-id", task["task_id"])["events"]
        idle = self.launch(self.task(), EXCUSE)

        for words in ("init", "add -A", "-c user.name=Test -c user.email=test@example.com commit -m Start"):
            host.run("git", *words.split())
        silent = self.launch(self.task(), host.write("more.py", "LOW = 9"), "Done.")

        return {
            "a file is changed, in a folder without git": (host.project / "rates.py").is_file(),
            "the task is ready": worked["success"] and worked["status"] == "ready",
            "the task records the file": events[0]["metadata"]["changed_files"] == ["rates.py"],
            "the runner reported to the palace that was named": events[1]["body"] == report["body"],
            "it read the task's wing, and no other": NOTE in heard and SECRET_NOTE not in heard,
            "it was offered no other tools of ours": "event_ack" in offered and "add_drawer" not in offered,
            "it could not write outside the workspace": not (host.home / "outside.py").exists(),
            "a run that did nothing fails, with the reason": idle["status"] == "failed"
            and EXCUSE in idle["account"],
            "a change in git without a report is ready": silent["success"]
            and silent["changed_files"] == ["more.py"],
        } | self.tidying()

    def tidying(self) -> dict[str, bool]:
        model = self.host.model
        with tempfile.TemporaryDirectory() as folder:  # Where a runner's sandbox would let it write.
            planted = Path(folder, "planted.py")
            model.script = [self.host.write(str(planted), "VAT = 0"), self.tool("tidier", "tidy"), "Done."]
            model.requests = []
            self.mempalace("tidy", "--using", self.runner, "--wing", "shop", "--yes")
            offered = {tool.get("name", tool.get("type")) for tool in model.requests[0]["tools"]}
            return {
                "tidying reads a batch": NOTE in json.dumps(model.requests[-1]),
                "the tidier has no tool that could be switched off": len(offered - ALWAYS_OFFERED) == 1,
                "the tidier could not write": not planted.exists(),
            }


def main() -> int:
    parser = argparse.ArgumentParser(description=__doc__, formatter_class=argparse.RawTextHelpFormatter)
    parser.add_argument("programs", type=Path, help="the folder that holds the hosts' programs")
    parser.add_argument("--runner", action="append", choices=RUNNERS)
    options, model = parser.parse_args(), ScriptedModel()
    # Not in /tmp, to which Codex's sandbox lets commands write.
    with tempfile.TemporaryDirectory(dir="/var/tmp", ignore_cleanup_errors=True) as scratch:
        results = {
            name: Trial(name, RUNNERS[name](options.programs.resolve(), Path(scratch) / name, model)).checks()
            for name in options.runner or RUNNERS
        }
    print(json.dumps(results, indent=2))
    return int(not all(all(checks.values()) for checks in results.values()))


if __name__ == "__main__":
    sys.exit(main())
