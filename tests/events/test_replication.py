import shutil
from contextlib import closing

import pytest
from team_support import OWNER, free_port, serving

from mempalace import Palace
from mempalace.errors import PalaceError
from mempalace.ops import replication
from mempalace.remote import Remote
from mempalace.store import events

NOTHING = {"events": 0, "artifacts": 0}


@pytest.fixture
def url(ctx):
    with serving(ctx) as served:
        yield served


@pytest.fixture
def laptop(palace, tmp_path):
    with Palace(tmp_path / "laptop") as opened:
        yield opened


def patch(palace, text, wing="shop"):
    return palace.patch_submit(content=f"+{text}\n", from_agent="bo", stream=f"project/{wing}", body=text)


def log(palace):
    """Its events, without the one field that differs between replicas."""
    return sorted(
        (event | {"seq": 0} for event in palace.event_list()["events"]), key=lambda event: event["id"]
    )


def test_both_sides_end_alike_and_a_repeat_moves_nothing(palace, laptop, url):
    theirs, ours = patch(palace, "theirs"), patch(laptop, "ours")
    report = laptop.logstream_sync(peer=url, token=OWNER)
    assert report["sent"] == report["fetched"] == {"events": 1, "artifacts": 1}
    assert log(laptop) == log(palace) and len(log(palace)) == 2
    for made in (theirs, ours):
        assert laptop.artifact_get(made["artifact"]["id"]) == palace.artifact_get(made["artifact"]["id"])
    again = laptop.logstream_sync(peer=f"{url}/mcp", token=OWNER)
    assert again["sent"] == again["fetched"] == NOTHING
    mesh = laptop.mesh_peers()
    assert [(peer["url"], peer["replica_id"]) for peer in mesh["peers"]] == [
        (url, palace.mesh_peers()["self"]["replica_id"])
    ]
    assert mesh["self"]["version_vector"] == palace.mesh_peers()["self"]["version_vector"]


def test_an_interrupted_sync_resumes_and_no_event_arrives_without_its_artifact(
    palace, laptop, url, monkeypatch
):
    monkeypatch.setattr(replication, "_PAGE_EVENTS", 2)
    for number in range(6):
        patch(palace, str(number))
    post, fetches = Remote.post, []

    def flaky(self, route, body):
        if route == "sync/artifact":
            fetches.append(body["artifact_id"])
            if len(fetches) == 4:
                raise PalaceError("The line dropped.", "Try again.")
        return post(self, route, body)

    monkeypatch.setattr(Remote, "post", flaky)
    with pytest.raises(PalaceError, match="dropped"):
        laptop.logstream_sync(peer=url, token=OWNER)
    assert [
        laptop.artifact_get(event["artifact_ids"][0])["artifact"]["content"] for event in log(laptop)
    ] in (
        ["+0\n", "+1\n"],
        ["+1\n", "+0\n"],
    )
    assert laptop.mesh_peers()["peers"][0]["problem"] == "The line dropped."
    assert laptop.logstream_sync(peer=url, token=OWNER)["fetched"] == {"events": 4, "artifacts": 3}
    assert log(laptop) == log(palace) and laptop.mesh_peers()["peers"][0]["problem"] is None


@pytest.mark.parametrize("damaged_side", ["server", "laptop"])
def test_an_artifact_that_fails_its_hash_is_not_taken(palace, laptop, url, damaged_side):
    source, target = (palace, laptop) if damaged_side == "server" else (laptop, palace)
    patch(source, "sound")
    source._ctx.db.execute("UPDATE artifacts SET content = '+wrong\n'")
    with pytest.raises(PalaceError, match="does not match its hash"):
        laptop.logstream_sync(peer=url, token=OWNER)
    assert log(target) == []


def test_what_was_forgotten_does_not_come_back(palace, laptop, url, tmp_path):
    made = patch(palace, "regretted")
    laptop.logstream_sync(peer=url, token=OWNER)
    events.erase(palace._ctx.db, [made["event"]["id"], made["artifact"]["id"]])
    laptop._ctx.db.execute("DELETE FROM peers")  # so that it offers everything again
    assert laptop.logstream_sync(peer=url, token=OWNER)["sent"] == NOTHING
    Remote(url, OWNER).post("sync/take_events", {"batch": [made["event"]]})
    assert log(palace) == []


def test_a_limited_token_syncs_its_wings_alone_and_a_wider_one_the_rest(palace, laptop, url):
    for side in (palace, laptop):
        patch(side, "shared"), patch(side, "private", wing="vault")
    report = laptop.logstream_sync(peer=url, token=palace.token_create("shop", wings=["shop"])["token"])
    assert report["sent"] == report["fetched"] == {"events": 1, "artifacts": 1}
    assert [side.event_list(stream="project/vault")["count"] for side in (palace, laptop)] == [1, 1]
    reader = palace.token_create("reader", access="read")["token"]
    report = laptop.logstream_sync(peer=url, token=reader)
    assert (report["sent"], report["fetched"]["events"]) == (NOTHING, 1) and "read-only" in report["hint"]


def test_a_synced_event_cannot_borrow_another_wings_artifact(palace, url):
    private = patch(palace, "private", wing="vault")
    limited = Remote(url, palace.token_create("shop", wings=["shop"])["token"])
    limited.post(
        "sync/take_events", {"batch": [private["event"] | {"id": "evt_1", "stream": "project/shop"}]}
    )
    assert limited.post("sync/artifact", {"artifact_id": private["artifact"]["id"]}) == {"artifact": None}
    with pytest.raises(PalaceError, match="may not write"):
        limited.post("sync/take_events", {"batch": [private["event"] | {"id": "evt_2"}]})


@pytest.mark.parametrize("wild", [{"hlc": "9999999999999-ffffff-rep_x"}, {"origin_seq": 2**63 - 1}])
def test_an_event_from_the_future_is_refused(palace, laptop, wild):
    with pytest.raises(PalaceError, match="future"):
        replication.STEPS["take_events"](palace._ctx, {"batch": [patch(laptop, "early")["event"] | wild]})


def test_replicas_agree_on_the_earlier_of_two_claims_and_both_keep_the_outcome(palace, laptop, url):
    request = palace.task_create(project="shop", from_agent="ana", goal="Count.", done="Counted.")["task"]
    laptop.logstream_sync(peer=url, token=OWNER)
    laptop.task_claim(request["correlation_id"], agent="first")
    laptop.event_wait(type="never", timeout_ms=5)  # the clock counts milliseconds
    palace.task_claim(request["correlation_id"], agent="second")
    laptop.logstream_sync(peer=url, token=OWNER)
    assert (
        laptop.task_list() == palace.task_list() and palace.task_list()["tasks"][0]["claimed_by"] == "first"
    )
    laptop.event_ack(request["id"], from_agent="first", status="ready", body="There are 12.")
    laptop.logstream_sync(peer=url, token=OWNER)
    assert palace.status()["wings"] == laptop.status()["wings"] == {"shop": 1}


def test_a_server_restored_from_a_backup_is_filled_again(laptop, tmp_path):
    port = free_port()
    with Palace(tmp_path / "server") as server:
        patch(server, "before the backup")
    shutil.copytree(tmp_path / "server", tmp_path / "backup")
    patch(laptop, "after the backup")
    for folder in ("server", "backup"):
        with closing(Palace(tmp_path / folder)) as server, serving(server._ctx, port=port) as url:
            patch(server, f"on the {folder}")
            laptop.logstream_sync(peer=url, token=OWNER)
            assert log(server) == log(laptop)
    assert len(log(laptop)) == 4


def test_the_configured_token_goes_to_its_own_server_only(url, tmp_path, monkeypatch):
    monkeypatch.setenv("MEMPALACE_URL", f"http://127.0.0.1:{free_port()}")
    monkeypatch.setenv("MEMPALACE_TOKEN", OWNER)
    with Palace(tmp_path / "laptop") as laptop, pytest.raises(PalaceError, match="no usable token"):
        laptop.logstream_sync(peer=url)
