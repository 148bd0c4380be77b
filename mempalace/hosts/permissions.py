"""Letting a host call the reading tools without asking. Only the user's own word grants that."""

import json
from dataclasses import dataclass, field, replace
from pathlib import Path
from typing import Any

from mempalace.hosts import json_text
from mempalace.hosts.launch import Launch
from mempalace.hosts.parts import Copy, Part, read
from mempalace.records import Json


@dataclass(frozen=True)
class Permission(Part):
    tools: tuple[str, ...] = field(default=(), kw_only=True)
    purpose = "reading tools"

    def parts(self, tools: tuple[str, ...] = ()) -> list[Part]:
        return [replace(self, tools=tools)]


@dataclass(frozen=True)
class Allowlist(Permission):
    """A list of rules in the host's settings. Ours look like the user's, so a receipt beside it names ours."""

    keys: tuple[str, ...]
    """The way to the list."""
    rule: str
    """With `{}` for the tool's name."""
    may_create: bool = True

    @property
    def receipt_path(self) -> Path:
        return self.path.with_name(f"{self.path.stem}.mempalace-allowed.json")

    def parts(self, tools: tuple[str, ...] = ()) -> list[Part]:
        granting = replace(self, tools=tools)
        return [granting, _Receipt(self.receipt_path, "", granting)]

    def add(self, text: str, harness: str, launch: Launch) -> str:
        def allow(document: Any) -> None:
            if missing := self.missing(document):
                for key in self.keys[:-1]:
                    document = self.section(document, key, dict)
                self.section(document, self.keys[-1], list).extend(missing)

        return self.rewrite(text, allow)

    def remove(self, text: str) -> str:
        receipt = self.receipt()

        def withdraw(document: Any) -> None:
            way = self.way(document)
            if len(way) <= len(self.keys) or not isinstance(way[-1], list):
                return
            for rule in receipt["rules"]:
                if rule in way[-1]:
                    way[-1].remove(rule)
            for parent, key in reversed(list(zip(way, self.keys, strict=False))):
                if key in receipt["created"] and not parent[key]:
                    del parent[key]

        return self.rewrite(text, withdraw) if receipt["rules"] else text

    def way(self, document: Any) -> list[Any]:
        """The document, and each section on the way to the list, as far as they exist."""
        way = [document]
        for key in self.keys:
            if not isinstance(way[-1], dict) or way[-1].get(key) is None:
                break
            way.append(way[-1][key])
        return way

    def missing(self, document: Any) -> list[str]:
        way = self.way(document)
        exists = len(way) > len(self.keys)
        present = way[-1] if exists and isinstance(way[-1], list) else []
        whole_server = (self.rule.format("*"), self.rule.removesuffix("__{}"))
        if not (exists or self.may_create) or any(rule in present for rule in whole_server):
            return []
        return [rule for rule in map(self.rule.format, self.tools) if rule not in present]

    def receipt(self) -> Json:
        """A damaged one names nothing, so that no rule of the user's is ever taken for ours."""
        try:
            written = json.loads(read(self.receipt_path))
            return {"rules": list(written["rules"]), "created": list(written["created"])}
        except (ValueError, KeyError, TypeError):
            return {"rules": [], "created": []}


@dataclass(frozen=True)
class _Receipt(Copy):
    allowlist: Allowlist
    purpose = "what to withdraw at uninstall"

    def add(self, text: str, harness: str, launch: Launch) -> str:
        document = json_text.loads(read(self.allowlist.path).removeprefix("\ufeff"))
        if not (missing := self.allowlist.missing(document)):
            return text
        new = {"rules": missing, "created": self.allowlist.keys[len(self.allowlist.way(document)) - 1 :]}
        receipt = {key: sorted({*earlier, *new[key]}) for key, earlier in self.allowlist.receipt().items()}
        return json.dumps(receipt, indent=2) + "\n"
