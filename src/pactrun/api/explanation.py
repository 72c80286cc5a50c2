"""How a contract is read and what it could do here, found without running any of it."""

import os
from collections.abc import Mapping, Sequence
from pathlib import Path
from typing import Any

from msgspec import Struct

from pactrun.api.brief import no_such_contract, read_brief
from pactrun.api.client import Pact
from pactrun.contract.model import Contract
from pactrun.contract.roles import Part
from pactrun.core.errors import UsageError
from pactrun.engine.readiness import models_for, probe_sandbox, require_ready
from pactrun.reports.permissions import Permissions, permissions


class Explanation(Struct, frozen=True):
    contract: Contract
    dialect: str
    parts: list[Part]
    allowed: Permissions
    obstacles: list[str]
    """Why it cannot run here yet."""

    def to_json(self) -> dict[str, Any]:
        contract = self.contract
        cautions = [warning for warning in self.allowed.warnings if warning not in contract.warnings]
        return {
            "title": contract.title,
            "dialect": self.dialect,
            "scope": contract.scope,
            "steps": [
                {
                    "title": step.title,
                    "kind": step.kind,
                    "ticked": step.ticked,
                    "command": step.command,
                    "lines": step.lines,
                }
                for step in contract.steps
            ],
            "criteria": [{"text": each.text, "command": each.command} for each in contract.all_criteria],
            "blocks": self.parts,
            "siblings": [each.path for each in contract.siblings],
            "warnings": contract.warnings,
            "doubts": contract.doubts,
            "permissions": self.allowed.rows,
            "cautions": cautions + self.obstacles,
        }


def explanation_of(
    pact: Pact, path: Path, checks: Sequence[str], scope: Sequence[str], terms: Mapping[str, Any]
) -> Explanation:
    settings = pact.settings
    settings.project.require_stageable(settings.home)
    if not os.path.exists(path):
        raise no_such_contract(str(path), 'To make one from a task: pact draft "TASK"')
    brief = read_brief(settings, path, checks, scope, terms)
    contract, parsed = brief.contract, brief.parsed
    assert parsed
    models = models_for(settings, contract)
    confined, obstacles = None, []
    try:
        confined = probe_sandbox(pact.store, settings, contract)
        require_ready(settings, contract, models)
    except UsageError as error:
        obstacles.append(f"It cannot run yet. {error}")
    allowed = permissions(pact.store, settings, contract, models, confined)
    return Explanation(contract, parsed.dialect.name, parsed.parts, allowed, obstacles)
