"""The provider, loaded by the real `hermes-agent`.

That package pins its dependencies, so it has an environment of its own, whose Python `TEST_HERMES_PYTHON` names.
"""

import json
import os
import subprocess

import pytest
from support import DEADLINE

from mempalace import hosts

PYTHON = os.environ.get("TEST_HERMES_PYTHON")
SESSION = """
import json, sys
from agent.memory_manager import MemoryManager
from plugins.memory import find_provider_dir, load_memory_provider

provider = load_memory_provider("mempalace")
sys.modules[type(provider).__module__].RECALL_SECONDS = 60  # The machine may be busy.
manager = MemoryManager()
manager.add_provider(provider)
manager.initialize_all("session-1", platform="cli")
seen = {"available": provider.is_available(), "system": manager.build_system_prompt()}
seen["repeated"] = provider.prefetch("Is the kestrel rollout frozen?")
seen["recalled"] = provider.prefetch("Is the kestrel rollout frozen?", session_id="session-0")
seen["tool"] = json.loads(manager.handle_tool_call("mempalace_search", {"query": "--kestrel rollout"}))
for _ in range(2):
    manager.sync_all("continue", "Use ghp_" + "a1B2" * 9, session_id="session-1")
manager.flush_pending(60)
manager.on_delegation("Count the herons", "Zwölf.", child_session_id="child")
manager.on_session_end([])
provider.initialize("session-2", agent_context="cron")
provider.sync_turn("A scheduled prompt", "Ran.")

provider.initialize("session-3")
(find_provider_dir("mempalace") / "commands.json").write_text('{"hook": ["/gone"], "variables": {}}')
provider.sync_turn("Nowhere to go", "Indeed.")
seen["broken"] = [provider.is_available(), provider.prefetch("x"), provider.handle_tool_call("mempalace_search", {})]
manager.shutdown_all()
print(json.dumps(seen))
"""


@pytest.mark.skipif(not PYTHON, reason="TEST_HERMES_PYTHON does not name a Python that has hermes-agent")
def test_hermes_recalls_and_files_through_the_provider(palace, ctx, home):
    palace.add_drawer(wing="ops", content="The kestrel rollout is frozen until the audit.")
    next(host for host in hosts.known() if host.name == "hermes").apply(hosts.Launch.of(ctx.settings))

    done = subprocess.run(
        [PYTHON, "-c", SESSION], cwd=home, stdout=subprocess.PIPE, timeout=DEADLINE, check=True
    )

    seen = json.loads(done.stdout.splitlines()[-1])
    assert seen["available"]
    assert "kestrel" in seen["system"]
    assert seen["repeated"] == ""  # that session was woken with it
    assert "until the audit" in seen["recalled"]
    assert "until the audit" in seen["tool"]["results"][0]["text"]
    assert seen["broken"][:2] == [False, ""]
    assert json.loads(seen["broken"][2])["success"] is False
    palace.drain_inbox()
    listed = palace.list_drawers(wing="hermes")["drawers"]
    assert sorted(one["content_preview"] for one in listed if one["room"] != "diary") == [
        "User: Count the herons\n\nAssistant: Zwölf.",
        *["User: continue\n\nAssistant: Use [masked:github-token]"] * 2,
    ]
    assert palace.diary_read("hermes")["total"] == 1
