"""Artifacts: exact texts, such as patches, that events name."""

from typing import Annotated, Literal, NotRequired, TypedDict

from mempalace.context import Context
from mempalace.errors import NotFoundError
from mempalace.events import log
from mempalace.masking import mask
from mempalace.ops.events import ANY_CASE, event_append
from mempalace.ops.registry import operation
from mempalace.records import Json
from mempalace.store import artifacts
from mempalace.store.log_records import Artifact, stream_wing


class ArtifactSummary(TypedDict):
    id: str
    kind: str
    sha256: str
    size_bytes: int
    created_by: str
    created_at: str
    origin_replica: str | None
    warnings: NotRequired[list[str]]


class StoredArtifact(TypedDict):
    success: bool
    artifact: ArtifactSummary


@operation(title="Store an artifact", writes=True, command="artifact put", flags={"content": "--file"})
def artifact_put(
    ctx: Context,
    kind: Annotated[Literal["patch", "file", "log", "json", "note"], ANY_CASE],
    content: str,
    created_by: str,
    metadata: Json | None = None,
    wing: str | None = None,
) -> StoredArtifact:
    """Store text exactly, with its hash, for events to name. One that holds a secret is refused.

    Args:
        content: Up to 4 MiB.
        wing: Whose it is. Whoever can read an event that names it can read it too.
    """
    stored = log.put_artifact(ctx, kind, content, created_by, wing, metadata)
    return {"success": True, "artifact": _summary(stored)}


class WholeArtifact(ArtifactSummary):
    metadata: Json
    content: str


class FetchedArtifact(TypedDict):
    artifact: WholeArtifact


@operation(title="Read an artifact", positional=("artifact_id",))
def artifact_get(ctx: Context, artifact_id: str) -> FetchedArtifact:
    """Read an artifact back."""
    artifact = artifacts.get(ctx.db, ctx.scope, artifact_id.strip())
    if artifact is None:
        raise NotFoundError(
            f"There is no artifact {artifact_id[:80]!r}.", "Events name theirs in artifact_ids."
        )
    return {"artifact": {**_summary(artifact), "metadata": artifact.metadata, "content": artifact.content}}


class SubmittedPatch(log.Appended):
    artifact: ArtifactSummary


@operation(title="Submit a patch", writes=True)
def patch_submit(
    ctx: Context,
    content: str,
    from_agent: str,
    stream: str,
    room: str = "patches",
    topic: str | None = None,
    to_agent: str | None = None,
    correlation_id: str | None = None,
    branch: str | None = None,
    base_commit: str | None = None,
    body: str = "",
    metadata: Json | None = None,
) -> SubmittedPatch:
    """Hand in a patch for review: an artifact, and a patch.ready event that names it. It is never applied.

    Args:
        content: A unified diff, up to 4 MiB.
        stream: project/NAME.
        correlation_id: The task that it answers, which is then ready.
    """
    wing = stream_wing(mask(stream)[0])
    with ctx.db.transaction():
        patch = log.put_artifact(ctx, "patch", content, from_agent, wing, metadata)
        appended = event_append(
            ctx,
            type="patch.ready",
            stream=stream,
            room=room,
            from_agent=from_agent,
            topic=topic,
            to_agent=to_agent,
            correlation_id=correlation_id,
            branch=branch,
            base_commit=base_commit,
            status="ready",
            body=body,
            metadata=metadata,
            artifact_ids=[patch.id],
        )
    return {**appended, "artifact": _summary(patch)}


def _summary(artifact: Artifact) -> ArtifactSummary:
    # Not its wing: an event may show it to callers who must not learn of that wing.
    summary: ArtifactSummary = {
        "id": artifact.id,
        "kind": artifact.kind,
        "sha256": artifact.sha256,
        "size_bytes": artifact.size_bytes,
        "created_by": artifact.created_by,
        "created_at": artifact.created_at,
        "origin_replica": artifact.origin_replica,
    }
    if artifact.kind == "patch" and not artifact.content.endswith("\n"):
        summary["warnings"] = ["The patch does not end with a newline, so `git apply` may call it corrupt."]
    return summary
