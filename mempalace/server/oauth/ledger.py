"""Beginning, renewing and ending grants."""

import itertools
import re
import secrets
import time
from typing import NamedTuple

from mempalace.context import Context
from mempalace.records import timestamp
from mempalace.store import grants, tokens, write_log
from mempalace.store.database import Database


class Approval(NamedTuple):
    """What was agreed on the consent page, and by whom."""

    client_id: str
    client_name: str
    client_host: str
    scope: str
    read_only: bool
    wings: list[str] | None
    actor: str
    signed_in_at: str


class Pair(NamedTuple):
    access: str
    refresh: str


class Ledger:
    """Its methods block, so call them in a thread."""

    def __init__(self, ctx: Context, resource: str) -> None:
        # Grants are not memories, so a read-only server keeps them too.
        self._db = Database(ctx.settings.palace, if_new=ctx.languages) if ctx.read_only else ctx.db
        self._resource = resource

    def with_access(self, secret: str) -> grants.Grant | None:
        return grants.with_access(self._db, secret, self._resource)

    def with_refresh(self, secret: str) -> grants.Grant | None:
        """A spent one too."""
        return grants.of_family(self._db, _family(secret), self._resource)

    def begin(self, approval: Approval) -> Pair | None:
        """None if the token that approved it has been revoked since."""
        family = tokens.new_secret()
        pair = _pair(family)
        with self._db.transaction():
            if tokens.was_revoked(self._db, approval.actor, approval.signed_in_at):
                return None
            for name in grants.lapsed(self._db, time.time()):
                self._remove(name)
            grant = grants.Grant(
                name=self._free_name(approval.client_name),
                approved_by=tokens.name_of(approval.actor),
                client_id=approval.client_id,
                client_host=approval.client_host,
                resource=self._resource,
                scope=approval.scope,
                family=tokens.digest(family),
                access=tokens.digest(pair.access),
                refresh=tokens.digest(pair.refresh),
                renewed_at=time.time(),
            )
            token = tokens.Token(grant.name, approval.read_only, approval.wings, timestamp())
            grants.add(self._db, token, grant)
            write_log.record(self._db, approval.actor, "create token", grant.name, None)
        return pair

    def renew(self, refresh: str) -> Pair | None:
        """A spent token ends the grant: two parties hold it, and nothing tells which of them is the thief."""
        pair = _pair(_family(refresh))
        if grants.renew(self._db, refresh, pair.access, pair.refresh, time.time()):
            return pair
        self.end(refresh)
        return None

    def end(self, secret: str) -> None:
        """By either of its tokens."""
        with self._db.transaction():
            if grant := self.with_access(secret) or self.with_refresh(secret):
                self._remove(grant.name)

    def _remove(self, name: str) -> None:
        tokens.remove(self._db, name)
        write_log.record(self._db, "oauth", "revoke token", name, None)

    def _free_name(self, client_name: str) -> str:
        """One that is easy to type after `token revoke`."""
        stem = "-".join(re.findall(r"\w+", client_name.lower())) or "app"
        names = itertools.chain([stem], (f"{stem}-{number}" for number in itertools.count(2)))
        return next(name for name in names if tokens.named(self._db, name) is None)


def _pair(family: str) -> Pair:
    return Pair(tokens.new_secret(), family + secrets.token_urlsafe(32))


def _family(refresh: str) -> str:
    return refresh[: tokens.SECRET_CHARACTERS]
