# Written by docs/generate.py from the operations.
# fmt: off
# ruff: noqa: E501

import datetime as dt
from collections.abc import Iterable, Mapping, Sequence, Set
from os import PathLike
from pathlib import Path
from typing import Any, Literal, Self, TypeAlias

import mempalace.drawers.filing
import mempalace.evaluation.results
import mempalace.events.log
import mempalace.events.replication
import mempalace.links.rooms
import mempalace.ops.archive
import mempalace.ops.artifacts
import mempalace.ops.ask
import mempalace.ops.audit
import mempalace.ops.backups
import mempalace.ops.browsing
import mempalace.ops.capture
import mempalace.ops.checkpoint
import mempalace.ops.closets
import mempalace.ops.curation
import mempalace.ops.days
import mempalace.ops.deleting
import mempalace.ops.diaries
import mempalace.ops.doctor
import mempalace.ops.drawers
import mempalace.ops.events
import mempalace.ops.fact_lookups
import mempalace.ops.facts
import mempalace.ops.filing
import mempalace.ops.history
import mempalace.ops.indexing
import mempalace.ops.mining
import mempalace.ops.names
import mempalace.ops.overview
import mempalace.ops.pins
import mempalace.ops.replication
import mempalace.ops.search
import mempalace.ops.sessions
import mempalace.ops.sync
import mempalace.ops.tasks
import mempalace.ops.tidiers
import mempalace.ops.tidy
import mempalace.ops.tokens
import mempalace.ops.tunnels
import mempalace.ops.wake_up
import mempalace.ops.wings
import mempalace.recall.history.reports
import mempalace.recall.verify.reports
import mempalace.recall.waking.agenda
import mempalace.upkeep.forgetting.reports

_Text: TypeAlias = str | PathLike[str] | dt.date

class Palace:
    """A palace, with one method for each operation. They return what the tools return, and raise `PalaceError`.

    >>> with Palace("~/notes/palace") as palace:
    ...     palace.add_drawer(wing="home", content="The boiler was serviced.", date="2026-03-02")
    ...     palace.search("what happened on March 2?")

    Without a path it is the palace of the settings, which is the team server if they name one.
    """

    def __init__(self, path: str | Path | None=None, *, read_only: bool=False, wings: Iterable[str] | None=None) -> None: ...
    def close(self) -> None: ...
    def __enter__(self) -> Self: ...
    def __exit__(self, *_: object) -> None: ...

    def add_drawer(
        self,
        content: _Text,
        *,
        wing: _Text,
        room: _Text | None = None,
        date: _Text | None = None,
        tags: Sequence[_Text] | Set[_Text] | _Text | None = None,
        importance: float | None = 0,
        source_file: _Text | None = None,
        added_by: _Text | None = None,
        pin: Literal['fact', 'rule', 'todo', 'event', 'done'] | None = None,
        due: _Text | None = None,
        replaces: _Text | None = None,
        replaces_quote: _Text | None = None,
    ) -> mempalace.drawers.filing.FiledDrawer:
        """File a memory word for word. When a figure changes, file the new one too: both stay, dated.

        Args:
            wing: The person or project.
            content: The exact words, up to 1 MB.
            room: A date or topic. Default: the date.
            date: The day it is about. Default: the room if that is a date, else today.
            importance: 0 (ordinary) to 10.
            replaces: The id of a drawer that this outdates.
        """

    def agenda(
        self,
        *,
        wing: _Text | None = None,
        as_of: _Text | None = None,
        days: int | None = 14,
        budget: int | None = 3200,
    ) -> mempalace.recall.waking.agenda.Agenda:
        """Open to-dos, and appointments in the next `days`."""

    def artifact_get(
        self,
        artifact_id: _Text,
    ) -> mempalace.ops.artifacts.FetchedArtifact:
        """Read an artifact back."""

    def artifact_put(
        self,
        *,
        kind: Literal['patch', 'file', 'log', 'json', 'note'],
        content: _Text,
        created_by: _Text,
        metadata: Mapping[str, Any] | None = None,
        wing: _Text | None = None,
    ) -> mempalace.ops.artifacts.StoredArtifact:
        """Store text exactly, with its hash, for events to name. One that holds a secret is refused.

        Args:
            content: Up to 4 MiB.
            wing: Whose it is. Whoever can read an event that names it can read it too.
        """

    def ask(
        self,
        question: _Text,
        *,
        wing: _Text | None = None,
        as_of: _Text | None = None,
        mode: Literal['rollup', 'agent'] | None = 'rollup',
    ) -> mempalace.ops.ask.Answer:
        """Answer a question, with citations, by the language model in the settings. Without one, show the evidence.

        An answer that `verify` does not support becomes a refusal.

        Args:
            as_of: Nothing dated after this day is seen.
            mode: One pass over the best days' excerpts, or an agent that may search and read for itself.
        """

    def audit(
        self,
        *,
        fail_under: float | None = 0,
        quiet: bool | None = False,
    ) -> mempalace.ops.audit.Audit:
        """Find clashing facts, look-alike names, dead tunnels and the like, and score the palace out of 100.

        Args:
            fail_under: Exit 1 if the score is lower than this.
            quiet: Give only the score.
        """

    def backup(
        self,
        file: _Text,
    ) -> mempalace.ops.backups.BackedUp:
        """Copy the whole palace, vectors included, into one checked file. Others may write meanwhile."""

    def calendar(
        self,
        *,
        wing: _Text | None = None,
    ) -> mempalace.ops.days.Calendar:
        """Each wing's days, with their numbers of drawers."""

    def check_duplicate(
        self,
        *,
        content: _Text,
        threshold: float | None = 0.9,
    ) -> mempalace.ops.checkpoint.DuplicateCheck:
        """Find drawers that say nearly the same. A near match may be a correction, so compare its figures."""

    def checkpoint(
        self,
        *,
        items: Sequence[Mapping[str, Any]],
        diary: Mapping[str, Any] | None = None,
        dedup_threshold: float | None = 0.9,
        added_by: _Text | None = None,
    ) -> mempalace.ops.checkpoint.Checkpoint:
        """File several drawers and a diary entry in one call. Only exact repeats are skipped.

        What fails is listed in `errors`. If everything does, so does the call.

        Args:
            items: Each takes the arguments of add_drawer.
            diary: The arguments of diary_write.
            dedup_threshold: Drawers at least this similar to an item are pointed out as `similar`.
        """

    def closets(
        self,
        date: _Text | None = None,
        *,
        source_file: _Text | None = None,
        wing: _Text | None = None,
        rewrite: bool | None = False,
        limit: int | None = 20,
        offset: int | None = 0,
    ) -> mempalace.ops.closets.Closets:
        """Show the pins and pointer lines of a day or a source, newest first. They can raise a rank, and never answer.

        Args:
            date: A day, or a span such as "last week".
            source_file: The path exactly as it was filed.
            rewrite: Send these drawers to the language model in the settings, for lines in its own words.
            limit: The most drawers to show or rewrite.
        """

    def confirm_pin(
        self,
        pin_id: _Text,
        *,
        everywhere: bool | None = False,
    ) -> mempalace.ops.pins.Pinned:
        """Accept a proposal, or another's pin, as your own. To reject one, unpin it.

        Args:
            everywhere: Let a rule or a fact hold in every wing.
        """

    def create_tunnel(
        self,
        source_wing: _Text,
        source_room: _Text,
        target_wing: _Text,
        target_room: _Text,
        *,
        label: _Text | None = None,
        source_drawer_id: _Text | None = None,
        target_drawer_id: _Text | None = None,
    ) -> mempalace.ops.tunnels.CreatedTunnel:
        """Link two rooms that exist. If they are linked already, this changes the label or the drawers.

        Args:
            label: Why they belong together.
            source_drawer_id: The drawer that following the tunnel shows at that end. Default: the newest.
            target_drawer_id: The same, for the other end.
        """

    def delete_by_source(
        self,
        *,
        source_file: _Text,
        dry_run: bool | None = True,
    ) -> mempalace.ops.deleting.DeletedSource:
        """Delete every drawer that came from one file. By default it only shows what would go.

        Args:
            source_file: The path exactly as it was filed.
        """

    def delete_drawer(
        self,
        *,
        drawer_id: _Text,
    ) -> mempalace.ops.deleting.DeletedDrawer:
        """Delete a drawer and its revisions. To erase every trace of it, use forget."""

    def delete_drawers(
        self,
        drawer_ids: Sequence[_Text] | Set[_Text] | _Text,
    ) -> mempalace.ops.deleting.DeletedDrawers:
        """Delete up to 500 drawers, carrying on past unknown ids."""

    def delete_hallway(
        self,
        hallway_id: _Text,
    ) -> mempalace.ops.tunnels.DeletedHallway:
        """Delete a hallway for good: it stays away when its names meet again."""

    def delete_tunnel(
        self,
        tunnel_id: _Text,
    ) -> mempalace.ops.tunnels.DeletedTunnel:
        """Delete a tunnel. Its rooms and drawers stay."""

    def diary_read(
        self,
        agent_name: _Text,
        *,
        last_n: int | None = 10,
        wing: _Text | None = None,
    ) -> mempalace.ops.diaries.Diary:
        """Read an agent's latest journal entries, whole and newest first."""

    def diary_write(
        self,
        agent_name: _Text,
        entry: _Text | None = None,
        *,
        topic: _Text | None = 'general',
        wing: _Text | None = None,
        content: _Text | None = None,
    ) -> mempalace.ops.diaries.WrittenEntry:
        """Write in your own journal: what you did, learned or left open.

        Args:
            wing: Default: wing_<agent>.
            content: Another name for entry.
        """

    def doctor(
        self,
        *,
        fix: bool | None = False,
    ) -> mempalace.ops.doctor.Diagnosis:
        """Check the database, index, model, permissions, hosts and inbox, and name each fault's remedy.

        Args:
            fix: Repair what can be repaired without losing anything.
        """

    def drain_inbox(
        self,
        *,
        retry: bool | None = False,
    ) -> mempalace.ops.capture.Drained:
        """File what hooks have queued. They see to this themselves, unless something stands in the way.

        Args:
            retry: Try again what failed, and clear the record of failures.
        """

    def estimate_tidy(
        self,
        *,
        wing: _Text | None = None,
    ) -> mempalace.ops.tidiers.TidyEstimate:
        """How many drawers wait to be tidied, and about how many tokens a model would be sent. It sends nothing."""

    def evaluate(
        self,
        path: _Text,
        *,
        dry_run: bool | None = False,
        without: Sequence[_Text] | Set[_Text] | _Text | None = None,
        sample: int | None = None,
        keep: _Text | None = None,
        cutoff: int | None = 5,
        budget: int | None = 16000,
    ) -> mempalace.evaluation.results.Evaluation:
        """Score search against labelled questions. It measures retrieval, not answers.

        Args:
            path: JSON lines about your own palace, a corpus folder, worlds, or a LongMemEval or LoCoMo file.
            dry_run: Only check the labels.
            without: Ranking signals to leave out, one at a time, to see what each adds; or "each".
            sample: Ask only this many questions, the same ones on every run.
            keep: File the corpus in a palace here, to use again. Default: a temporary one.
            cutoff: A question is a miss if no relevant drawer is among this many hits.
            budget: Characters of text for each search's 20 hits.
        """

    def event_ack(
        self,
        event_id: _Text,
        *,
        from_agent: _Text,
        status: Literal['open', 'claimed', 'ready', 'applied', 'blocked', 'failed', 'superseded'] | None = None,
        body: _Text | None = '',
        topic: _Text | None = None,
    ) -> mempalace.events.log.Appended:
        """Answer an event's author. With a status, an answer to any event of a task moves that task on.

        Args:
            status: ready (done, for review), applied (accepted), failed, blocked, superseded, or open (given back).
        """

    def event_append(
        self,
        *,
        type: _Text,
        stream: _Text,
        room: _Text,
        from_agent: _Text,
        topic: _Text | None = None,
        to_agent: _Text | None = None,
        correlation_id: _Text | None = None,
        branch: _Text | None = None,
        base_commit: _Text | None = None,
        status: Literal['open', 'claimed', 'ready', 'applied', 'blocked', 'failed', 'superseded'] | None = None,
        body: _Text | None = '',
        metadata: Mapping[str, Any] | None = None,
        artifact_ids: Sequence[_Text] | Set[_Text] | _Text | None = None,
    ) -> mempalace.events.log.Appended:
        """Add an event to the log that agents share. It can never be edited.

        Args:
            type: Such as build.done: up to 64 of a-z 0-9 . _ -
            stream: project/NAME, which belongs to the wing NAME.
            room: A channel in the stream, such as reviews.
            to_agent: An agent, or * for all.
            correlation_id: Ties replies together. For a task, its task_id.
            body: Up to 256 KiB.
        """

    def event_list(
        self,
        *,
        stream: _Text | None = None,
        room: _Text | None = None,
        topic: _Text | None = None,
        type: _Text | None = None,
        to_agent: _Text | None = None,
        writer: _Text | None = None,
        correlation_id: _Text | None = None,
        status: Literal['open', 'claimed', 'ready', 'applied', 'blocked', 'failed', 'superseded'] | None = None,
        since_event_id: _Text | None = None,
        before_event_id: _Text | None = None,
        since_created_at: _Text | None = None,
        limit: int | None = 50,
        order: Literal['asc', 'desc'] | None = None,
        preview: bool | None = False,
    ) -> mempalace.ops.events.EventPage:
        """Read events: the newest first, or the oldest first after since_event_id.

        Args:
            to_agent: Events for this agent, or for all.
            writer: Events by this agent.
            since_event_id: Only what came after this event.
            since_created_at: A date or an instant.
            preview: Cut each body to 200 characters.
        """

    def event_wait(
        self,
        *,
        stream: _Text | None = None,
        room: _Text | None = None,
        topic: _Text | None = None,
        type: _Text | None = None,
        to_agent: _Text | None = None,
        writer: _Text | None = None,
        correlation_id: _Text | None = None,
        status: Literal['open', 'claimed', 'ready', 'applied', 'blocked', 'failed', 'superseded'] | None = None,
        since_event_id: _Text | None = None,
        since_created_at: _Text | None = None,
        timeout_ms: int | None = 45000,
        limit: int | None = 50,
    ) -> mempalace.ops.events.AwaitedEvents:
        """Wait until an event matches. Old ones match too, so give since_event_id. Running out of time is no error.

        Args:
            to_agent: Events for this agent, or for all.
            writer: Events by this agent.
            since_event_id: The last event that you have seen.
            timeout_ms: At most 300000. Some hosts give up at 60000.
        """

    def exclude_project(
        self,
        project: _Text,
        *,
        remove: bool | None = False,
    ) -> mempalace.ops.capture.HookReport:
        """Never capture a project's turns. What is already filed stays.

        Args:
            project: A folder, with all that is under it, or a wing.
            remove: Capture it again.
        """

    def export(
        self,
        file: _Text | None = None,
        *,
        markdown: _Text | None = None,
        wing: _Text | None = None,
        salvage: bool | None = False,
    ) -> mempalace.ops.archive.Exported:
        """Write everything out as JSON lines, which `import` reads back, or as one Markdown page a day.

        Args:
            file: The file for JSON lines.
            markdown: The folder for Markdown pages.
            wing: Only this person or project.
            salvage: From a damaged palace, write what can still be read to a new file.
        """

    def find_tunnels(
        self,
        wing_a: _Text | None = None,
        wing_b: _Text | None = None,
        *,
        limit: int | None = 50,
    ) -> list[mempalace.links.rooms.Crossing]:
        """What links wings: tunnels, and topic rooms that they share. A shared date links nothing."""

    def finish_todo(
        self,
        pin_id: _Text,
    ) -> mempalace.drawers.filing.FiledDrawer:
        """Tick off a to-do, by filing a note that says so. To take that back, delete the note."""

    def follow_tunnels(
        self,
        wing: _Text,
        room: _Text,
    ) -> list[mempalace.ops.tunnels.FarEnd]:
        """Where the tunnels from a room lead, strongest first. Following one strengthens it."""

    def forget(
        self,
        query: _Text | None = None,
        *,
        drawer_ids: Sequence[_Text] | Set[_Text] | _Text | None = None,
        source_file: _Text | None = None,
        wing: _Text | None = None,
        dry_run: bool | None = True,
        unit: Literal['drawer', 'sentence'] | None = 'drawer',
        token: _Text | None = None,
        whole_ids: Sequence[_Text] | Set[_Text] | _Text | None = None,
        keep_ids: Sequence[_Text] | Set[_Text] | _Text | None = None,
    ) -> mempalace.upkeep.forgetting.reports.Forgotten:
        """Erase memories and every trace of them, for good. Previews unless dry_run is false.

        Args:
            query: Words that stand together in them. In quotes, an exact phrase.
            wing: Alone, the whole wing.
            token: The preview's, to erase exactly what it showed.
        """

    def get_drawer(
        self,
        drawer_id: _Text,
    ) -> mempalace.ops.drawers.WholeDrawer:
        """Read a whole drawer, with its revisions. A turn names the previous and the next."""

    def get_drawers(
        self,
        *,
        drawer_ids: Sequence[_Text] | Set[_Text] | _Text,
    ) -> mempalace.ops.drawers.WholeDrawers:
        """Read up to 500 whole drawers."""

    def get_taxonomy(
        self,
    ) -> mempalace.ops.overview.Taxonomy:
        """Each wing's rooms, with their numbers of drawers."""

    def graph_stats(
        self,
    ) -> mempalace.links.rooms.MapTotals:
        """How many rooms there are, and how they are linked."""

    def history(
        self,
        topic: _Text,
        *,
        wing: _Text | None = None,
        as_of: _Text | None = None,
    ) -> mempalace.recall.history.reports.TopicHistory:
        """How a value changed, as dated and quoted versions, oldest first.

        `mentions` are other passages that may give it a value in other words: read them by date too.

        Args:
            topic: A few words, such as "kitchen budget".
        """

    def hook_settings(
        self,
        *,
        silent_save: bool | None = None,
        desktop_toast: bool | None = None,
        recall_on_prompt: bool | None = None,
        actions: bool | None = None,
    ) -> mempalace.ops.capture.HookReport:
        """Show or change how hooks behave.

        Args:
            silent_save: False also asks the agent for a checkpoint every 15 turns.
            desktop_toast: Have the host show a notice when a turn is captured.
            recall_on_prompt: Add strong keyword evidence to each prompt.
            actions: Also capture what a turn did: commands, errors, changed files, plans.
        """

    def import_from(
        self,
        path: _Text,
    ) -> mempalace.ops.archive.Imported:
        """Add what an export, a backup or a MemPalace 3.x palace holds. It is safe to repeat.

        Args:
            path: The file, or the palace's folder. It is never changed.
        """

    def kg_add(
        self,
        subject: _Text,
        predicate: _Text,
        object: _Text,
        *,
        valid_from: _Text | None = None,
        valid_to: _Text | None = None,
        source_drawer_id: _Text | None = None,
        wing: _Text | None = None,
        source_file: _Text | None = None,
        source_closet: _Text | None = None,
    ) -> mempalace.ops.facts.RecordedFact:
        """Record a fact, such as Ada, works_at, Acme. If it replaces one, use kg_supersede.

        Args:
            valid_from: A year, month, day or instant.
            valid_to: The first day it no longer holds.
        """

    def kg_invalidate(
        self,
        subject: _Text,
        predicate: _Text,
        object: _Text,
        *,
        ended: _Text | None = None,
        wing: _Text | None = None,
    ) -> mempalace.ops.facts.EndedFact:
        """End a fact. It stays in the timeline, unless it ends as it starts and so never held.

        Args:
            ended: The first day or instant at which it no longer holds. Default: now.
        """

    def kg_merge(
        self,
        what: Literal['name', 'predicate'],
        old: _Text,
        into: _Text,
        *,
        wing: _Text | None = None,
    ) -> mempalace.ops.curation.Merged:
        """Rewrite the facts that use one name or predicate to use another. The old name becomes an alias.

        Args:
            what: name or predicate.
        """

    def kg_name(
        self,
        name: _Text,
        *,
        kind: _Text | None = None,
        aliases: Sequence[_Text] | Set[_Text] | _Text | None = None,
        wing: _Text | None = None,
        remove: bool | None = False,
    ) -> mempalace.ops.names.Declared:
        """Declare a name and its aliases, which then find its facts.

        Args:
            kind: Such as person or project.
            remove: Drop the name's kind and aliases instead. Its facts stay.
        """

    def kg_names(
        self,
        *,
        wing: _Text | None = None,
    ) -> mempalace.ops.names.DeclaredNames:
        """The declared names, with their aliases."""

    def kg_normalize(
        self,
        *,
        wing: _Text | None = None,
        llm: bool | None = True,
        plan: _Text | None = None,
        yes: bool | None = False,
    ) -> mempalace.ops.curation.Plan:
        """Propose merges of predicates and of names that mean the same.

        Args:
            llm: Also ask the language model, if one is configured.
            plan: The plan's file. Default: in the palace's `plans` folder.
            yes: Apply the plan.
        """

    def kg_query(
        self,
        entity: _Text,
        *,
        as_of: _Text | None = None,
        direction: Literal['outgoing', 'incoming', 'both'] | None = 'both',
        known_at: _Text | None = None,
        wing: _Text | None = None,
    ) -> mempalace.ops.fact_lookups.EntityFacts:
        """The facts about a person or thing, current ones first.

        Args:
            entity: A name, an alias, or a part that only one name has.
            as_of: Only what held then.
            direction: outgoing: it is the subject; incoming: the object.
            known_at: As the palace believed then.
        """

    def kg_stats(
        self,
        *,
        wing: _Text | None = None,
    ) -> mempalace.ops.fact_lookups.FactTotals:
        """How many facts there are, and which predicates they use."""

    def kg_suggest(
        self,
        *,
        wing: _Text | None = None,
        limit: int | None = 20,
        plan: _Text | None = None,
        yes: bool | None = False,
    ) -> mempalace.ops.curation.Plan:
        """Propose facts from the values that drawers give to things, each with its source drawer.

        Args:
            limit: How many things to propose facts for.
            plan: The plan's file. Default: in the palace's `plans` folder.
            yes: Apply the plan.
        """

    def kg_supersede(
        self,
        subject: _Text,
        predicate: _Text,
        old_object: _Text,
        new_object: _Text,
        *,
        at: _Text | None = None,
        source_drawer_id: _Text | None = None,
        wing: _Text | None = None,
    ) -> mempalace.ops.facts.SupersedingFact:
        """Replace a fact's value from `at` (default: now). The old one stays in history."""

    def kg_timeline(
        self,
        entity: _Text | None = None,
        *,
        limit: int | None = 100,
        offset: int | None = 0,
        wing: _Text | None = None,
    ) -> mempalace.ops.fact_lookups.Timeline:
        """Facts in the order that they began: those about one person or thing, or all."""

    def list_changes(
        self,
        *,
        wing: _Text | None = None,
        limit: int | None = 10,
    ) -> mempalace.ops.history.Changes:
        """The values, words and facts that changed last, newest first, each with what it was before."""

    def list_drawer_ids(
        self,
        *,
        wing: _Text | None = None,
        room: _Text | None = None,
        date: _Text | None = None,
        session_id: _Text | None = None,
        hallway_id: _Text | None = None,
    ) -> mempalace.ops.browsing.DrawerIds:
        """The ids of some drawers, in written order. Unlike pages, these do not shift when a drawer is filed.

        Args:
            date: Only this day or period.
            session_id: Only this session's turns.
            hallway_id: Only those in which this hallway's names meet.
        """

    def list_drawers(
        self,
        *,
        wing: _Text | None = None,
        room: _Text | None = None,
        since: _Text | None = None,
        before: _Text | None = None,
        limit: int | None = 20,
        offset: int | None = 0,
    ) -> mempalace.ops.drawers.DrawerPage:
        """Page through drawers, newest first.

        Args:
            since: The first day to include.
            before: The first day to leave out.
        """

    def list_hallways(
        self,
        *,
        wing: _Text | None = None,
        limit: int | None = 100,
        offset: int | None = 0,
    ) -> mempalace.ops.tunnels.HallwayPage:
        """Pairs of names that occur together in two drawers or more, commonest first."""

    def list_pins(
        self,
        *,
        wing: _Text | None = None,
        kind: Literal['fact', 'rule', 'todo', 'event', 'done'] | None = None,
        drawer_id: _Text | None = None,
        by: Literal['rule', 'agent', 'person'] | None = None,
        in_force: bool | None = False,
        as_of: _Text | None = None,
        limit: int | None = 50,
        offset: int | None = 0,
        run: _Text | None = None,
    ) -> mempalace.ops.pins.PinPage:
        """Page through pins, newest first. One that was replaced, finished or withdrawn is marked `ended`.

        Args:
            kind: Only pins of this kind.
            drawer_id: Only this drawer's pins.
            by: Who made them. Those by rule are proposals.
            in_force: Leave out those that have ended.
            run: Only those that this run of tidy made.
        """

    def list_rooms(
        self,
        *,
        wing: _Text | None = None,
    ) -> mempalace.ops.overview.Rooms:
        """Each room, with its number of drawers."""

    def list_tidy_runs(
        self,
        *,
        wing: _Text | None = None,
        limit: int | None = 20,
    ) -> mempalace.ops.tidy.TidyRuns:
        """The runs of tidy, newest first, and how many drawers no model has read."""

    def list_tunnels(
        self,
        *,
        wing: _Text | None = None,
        offset: int | None = 0,
    ) -> list[mempalace.ops.tunnels.ListedTunnel]:
        """The stored tunnels, or those with an end in one wing."""

    def list_wings(
        self,
    ) -> mempalace.ops.overview.Wings:
        """Each wing, with its number of drawers."""

    def list_writes(
        self,
        *,
        wing: _Text | None = None,
        limit: int | None = 20,
    ) -> mempalace.ops.overview.Writes:
        """Who changed what and when, newest first."""

    def logstream_sync(
        self,
        *,
        peer: _Text | None = None,
        token: _Text | None = None,
    ) -> mempalace.events.replication.Exchanged:
        """Exchange events, and the artifacts that they name, with a server. It resumes where it stopped.

        Args:
            peer: The server's URL. Default: the `url` setting.
            token: Its bearer token. Default: the `token` setting, unless that is for another server.
        """

    def mark_unrelated(
        self,
        drawer_id: _Text,
        other_drawer_id: _Text,
        *,
        quote: _Text | None = None,
        other_quote: _Text | None = None,
    ) -> mempalace.ops.pins.Separated:
        """Say that two passages are about different things, so that neither is shown as revising or following the other.

        Args:
            other_drawer_id: The other passage's drawer.
            quote: The words meant. Default: the whole drawer.
            other_quote: The words meant in the other drawer.
        """

    def memories_filed_away(
        self,
    ) -> mempalace.ops.capture.FiledAway:
        """How many turns hooks have filed since this was last asked."""

    def mesh_peers(
        self,
    ) -> mempalace.ops.replication.Mesh:
        """This palace's replica of the event log, and how its last sync with each peer went."""

    def mine(
        self,
        source: _Text,
        *,
        mode: Literal['projects', 'convos', 'extract'] | None = 'projects',
        wing: _Text | None = None,
        agent: _Text | None = 'mempalace',
        limit: int | None = 0,
        dry_run: bool | None = False,
        extract: Literal['exchange', 'general'] | None = 'exchange',
        gitignore: bool | None = True,
        include_ignored: Sequence[_Text] | Set[_Text] | _Text | None = None,
        include_subagents: bool | None = False,
        actions: bool | None = False,
    ) -> mempalace.ops.mining.Mined:
        """Import notes, a project, mail, an export or past chats, word for word. A second run reads only what changed.

        A tool call stops after 45 seconds. If `finished` is false, call it again.

        Args:
            source: A folder, a file or an export's zip.
            mode: projects (or extract) for notes, code, documents and media; convos for chats.
            wing: Default: the folder's name, or each chat's own project.
            agent: Who is recorded as having filed it.
            limit: Read at most this many new or changed files.
            dry_run: Only say what would be filed.
            extract: general also tags decisions, preferences, milestones and problems in chats.
            gitignore: Obey .gitignore files.
            include_ignored: Paths in the folder to read whatever the ignore rules say.
            include_subagents: Also read subagents' transcripts.
            actions: Keep what each turn did, and add it to turns that were filed without.
        """

    def patch_submit(
        self,
        *,
        content: _Text,
        from_agent: _Text,
        stream: _Text,
        room: _Text | None = 'patches',
        topic: _Text | None = None,
        to_agent: _Text | None = None,
        correlation_id: _Text | None = None,
        branch: _Text | None = None,
        base_commit: _Text | None = None,
        body: _Text | None = '',
        metadata: Mapping[str, Any] | None = None,
    ) -> mempalace.ops.artifacts.SubmittedPatch:
        """Hand in a patch for review: an artifact, and a patch.ready event that names it. It is never applied.

        Args:
            content: A unified diff, up to 4 MiB.
            stream: project/NAME.
            correlation_id: The task that it answers, which is then ready.
        """

    def pause_capture(
        self,
    ) -> mempalace.ops.capture.HookReport:
        """Stop capturing turns. Those taken meanwhile are not filed later."""

    def pin(
        self,
        drawer_id: _Text,
        quote: _Text,
        *,
        kind: Literal['fact', 'rule', 'todo', 'event', 'done'],
        topic: _Text | None = None,
        due: _Text | None = None,
        replaces: _Text | None = None,
        replaces_quote: _Text | None = None,
        everywhere: bool | None = False,
        subject: _Text | None = None,
        predicate: _Text | None = None,
        object: _Text | None = None,
    ) -> mempalace.ops.pins.Pinned:
        """Mark a drawer's exact words as a fact, standing rule, to-do or appointment, and what they replace.

        Args:
            kind: done ends what it replaces.
            replaces: The earlier drawer's id.
            everywhere: For all wings.
        """

    def propose_tunnels(
        self,
        *,
        limit: int | None = 20,
        plan: _Text | None = None,
        yes: bool | None = False,
    ) -> mempalace.ops.curation.Plan:
        """Propose tunnels between rooms of different wings that speak of the same names.

        Args:
            plan: The plan's file. Default: in the palace's `plans` folder.
            yes: Apply the plan.
        """

    def prune_tunnels(
        self,
        *,
        yes: bool | None = False,
    ) -> mempalace.ops.tunnels.Pruned:
        """List the tunnels that have faded or lost a room.

        Args:
            yes: Delete them.
        """

    def read_day(
        self,
        date: _Text,
        *,
        until: _Text | None = None,
        wing: _Text | None = None,
        query: _Text | None = None,
        budget: int | None = 8000,
        cursor: _Text | None = None,
    ) -> mempalace.ops.days.Days:
        """Read a day or period in written order. With a query, or over budget, you get verbatim excerpts.

        Args:
            date: Such as 2026-03-14, yesterday or last week.
            until: The first day to leave out.
            cursor: next_cursor from the last call.
        """

    def reconnect(
        self,
        *,
        timeout: float | None = 30,
    ) -> mempalace.ops.indexing.Reconnected:
        """Wait until everything filed can be found by meaning, and for a model that is being fetched.

        It is never needed to see a write.

        Args:
            timeout: Seconds to wait at most.
        """

    def reindex(
        self,
        *,
        language: _Text | None = None,
    ) -> mempalace.ops.indexing.Reindexed:
        """Rebuild the vector index. If the settings name another model, make every vector again with it.

        It first reads again the drawers that an older version read. Search works meanwhile, and if it is stopped,
        any process that writes goes on with it.

        Args:
            language: The palace's languages from now on, such as de,en. Default: the setting, if there is one.
        """

    def rename_wing(
        self,
        wing: _Text,
        to: _Text,
        *,
        merge: bool | None = False,
    ) -> mempalace.ops.wings.RenamedWing:
        """Rename a wing, or merge it into another. Its drawers, facts, pins, tunnels, tokens and project follow.

        Args:
            wing: Its present name.
            to: Its new name.
            merge: Join it to the wing that has that name already. This cannot be undone.
        """

    def restore(
        self,
        file: _Text | None = None,
        *,
        replace: bool | None = False,
        newest: bool | None = False,
    ) -> mempalace.ops.backups.Restored:
        """Put the palace back as it was in a backup, or list the automatic backups. Servers may stay open.

        Args:
            file: The backup. Without one, nothing changes: the automatic backups are listed.
            replace: Discard what the palace holds now. To keep both, use `import`.
            newest: Restore the newest automatic backup that is sound.
        """

    def resume_capture(
        self,
    ) -> mempalace.ops.capture.HookReport:
        """Capture turns again."""

    def run_tidy(
        self,
        *,
        wing: _Text | None = None,
        using: Literal['endpoint', 'claude', 'codex'] | None = None,
        max_tokens: int | None = None,
    ) -> mempalace.ops.tidiers.TidyOutcome:
        """Have a model tidy the palace. The drawers are sent to it. Stopped at any point, it goes on the next time.

        Args:
            using: The endpoint in the settings, or a host run headless. Default: the first of them that is there.
            max_tokens: Stop before sending more than about this many.
        """

    def search(
        self,
        query: _Text,
        *,
        limit: int | None = 5,
        wing: _Text | None = None,
        room: _Text | None = None,
        source_file: _Text | None = None,
        since: _Text | None = None,
        before: _Text | None = None,
        as_of: _Text | None = None,
        budget: int | None = None,
        explain: bool | None = False,
        source: Literal['chat', 'note', 'code'] | None = None,
        speaker: _Text | None = None,
        tags: Sequence[_Text] | Set[_Text] | _Text | None = None,
        order: Literal['best', 'newest'] | None = 'best',
    ) -> mempalace.ops.search.SearchResult:
        """Find what was said, as dated verbatim passages. Ask in plain words, with any names and dates.

        `evidence` is strong, weak or none. `revised` on a hit means that its value later changed. `later` holds
        passages that came after a hit and may be unrelated: if one changes the answer, go by the newest that does.

        Args:
            since: First day to include.
            before: First day to leave out.
            as_of: See nothing dated after this day.
            budget: Characters in all. Default: 800 a hit.
            explain: Show why each hit ranked where it did.
            speaker: user, assistant, tool or a name.
        """

    def sessions(
        self,
        session_id: _Text | None = None,
        *,
        wing: _Text | None = None,
        since: _Text | None = None,
        before: _Text | None = None,
        limit: int | None = 5,
    ) -> mempalace.ops.sessions.Sessions:
        """Past sessions, newest first, with their files and last words. With session_id, that one's turns."""

    def status(
        self,
    ) -> mempalace.ops.overview.Status:
        """Counts by wing and room, the days covered, and any backlog or failure."""

    def sweep(
        self,
        target: _Text,
        *,
        actions: bool | None = False,
    ) -> mempalace.ops.mining.Mined:
        """File every exchange in a transcript, or a folder of them, that the palace does not have yet.

        Args:
            target: A transcript or a folder.
            actions: Keep what each turn did, and add it to turns that were filed without.
        """

    def sync(
        self,
        project_dir: _Text | None = None,
        *,
        wing: _Text | None = None,
        apply: bool | None = False,
        dry_run: bool | None = False,
        root: Sequence[_Text] | Set[_Text] | _Text | None = None,
    ) -> mempalace.ops.sync.Synced:
        """Drop the drawers of mined files that are gone, emptied or now ignored. By default it only previews.

        Conversations always stay, and so does whatever is in a folder that cannot be read.

        Args:
            project_dir: Only files under this folder.
            apply: Delete them.
            dry_run: Only show, even with apply.
            root: More folders, beside project_dir.
        """

    def task_claim(
        self,
        task_id: _Text,
        *,
        agent: _Text,
        lease_seconds: int | None = 3600,
    ) -> mempalace.ops.tasks.ClaimedTask:
        """Take a task. Only one agent succeeds, and the task is open again if its lease runs out.

        Args:
            task_id: The task's correlation id.
            agent: Your name. Claim again to renew the lease.
        """

    def task_create(
        self,
        *,
        project: _Text,
        from_agent: _Text,
        goal: _Text,
        done: _Text,
        to_agent: _Text | None = '*',
        branch: _Text | None = None,
        base_commit: _Text | None = None,
    ) -> mempalace.ops.tasks.CreatedTask:
        """Ask another agent to do something. `handoff` is a line to paste to it.

        Args:
            project: Its wing.
            done: How to tell that it is finished.
            to_agent: An agent, or * for whoever claims it first.
            branch: For code: where the work goes.
            base_commit: For code: the commit to start from.
        """

    def task_list(
        self,
        *,
        project: _Text | None = None,
        to_agent: _Text | None = None,
        status: Literal['open', 'claimed', 'ready', 'applied', 'blocked', 'failed', 'superseded'] | None = None,
        task_id: _Text | None = None,
        limit: int | None = 500,
    ) -> mempalace.ops.tasks.TaskList:
        """Tasks in their present state, oldest first.

        Args:
            to_agent: Those for this agent, or for anyone.
            limit: The newest so many.
        """

    def tidy(
        self,
        *,
        wing: _Text | None = None,
        budget: int | None = 12000,
        batch: _Text | None = None,
        pins: Sequence[Mapping[str, Any]] | None = None,
    ) -> mempalace.ops.tidy.TidyBatch:
        """Read the next untidied drawers. Pass `batch` back with their `pins` (as pin takes them) for more."""

    def token_create(
        self,
        name: _Text,
        *,
        wings: Sequence[_Text] | Set[_Text] | _Text | None = None,
        access: Literal['read', 'write'] | None = 'write',
    ) -> mempalace.ops.tokens.NewToken:
        """Make a bearer token for `mempalace serve`. It is shown once, and only its hash is kept.

        Args:
            name: Whose it is. The write log shows this name.
            wings: The only wings that it may see and write. Default: all.
            access: With read, it may not change anything.
        """

    def token_list(
        self,
    ) -> mempalace.ops.tokens.Tokens:
        """The tokens, and what each may do. One that OAuth gave names its app's host, and the token that approved."""

    def token_revoke(
        self,
        name: _Text,
    ) -> mempalace.ops.tokens.Revoked:
        """End a token, and those that it approved for apps. A running server refuses them from its next request."""

    def traverse(
        self,
        start_room: _Text,
        *,
        max_hops: int | None = 2,
        wing: _Text | None = None,
    ) -> list[mempalace.links.rooms.ReachedRoom]:
        """Up to 50 rooms near one. A hop leads to another room of the same wing, or through a tunnel.

        Args:
            max_hops: From 1 to 10.
            wing: Start only from this wing's room of that name.
        """

    def undo_tidy(
        self,
        run: _Text,
    ) -> mempalace.ops.tidy.UndoneRun:
        """Take back a run of tidy. Its pins go, unless they were confirmed, and its drawers wait to be read again.

        Args:
            run: As the list of runs gives it.
        """

    def unpin(
        self,
        pin_id: _Text,
    ) -> mempalace.ops.pins.Unpinned:
        """Remove a pin, or reject a proposal. Its drawer stays. What a person removes, no agent or rule puts back."""

    def update_drawer(
        self,
        drawer_id: _Text,
        *,
        content: _Text | None = None,
        wing: _Text | None = None,
        room: _Text | None = None,
        date: _Text | None = None,
        tags: Sequence[_Text] | Set[_Text] | _Text | None = None,
        importance: float | None = None,
        if_version: _Text | None = None,
    ) -> mempalace.ops.filing.UpdatedDrawer:
        """Correct a mistake in a drawer, or move it. Its earlier text is kept as a revision, hidden from search."""

    def verify(
        self,
        text: _Text,
        *,
        wing: _Text | None = None,
        as_of: _Text | None = None,
    ) -> mempalace.recall.verify.reports.Verification:
        """Check a draft's claims against memory: each is supported, outdated, contradicted or unsupported.

        Read a claim's `later` passages, which may have changed it.
        """

    def wake_up(
        self,
        *,
        wing: _Text | None = None,
        budget: int | None = 3200,
        brief: bool | None = False,
        as_of: _Text | None = None,
    ) -> mempalace.ops.wake_up.WakeUp:
        """Where things stand: the user's rules, to-dos, key facts, changes and last session. Call it first.

        Args:
            budget: Characters at most.
            brief: Only what always holds.
        """
