"""The files that list a project's dependencies. When one changes, `setup:` runs again."""

import re
from collections.abc import Iterable

_MANIFEST = re.compile(
    r"(^|/)(package(-lock)?\.json|yarn\.lock|pnpm-lock\.yaml|bun\.lockb?|pyproject\.toml|setup\.(py|cfg)"
    r"|(uv|poetry|pdm|Pipfile|Cargo|Gemfile|composer|mix)\.lock|Pipfile|Gemfile|Cargo\.toml|go\.(mod|sum)"
    r"|composer\.json|mix\.exs|pom\.xml|build\.gradle(\.kts)?|environment\.ya?ml"
    r"|[^/]*requirements[^/]*\.(txt|in)|requirements/[^/]*\.(txt|in))$"
)


def needs_setup(paths: Iterable[str]) -> bool:
    return any(map(_MANIFEST.search, paths))
