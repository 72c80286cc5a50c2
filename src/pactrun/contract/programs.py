"""What a command is for, judged by its programs: a test, something to try by hand, or neither.

This is only asked of briefs written for other tools, where no mark tells a check from an example.
"""

import re

BY_HAND = "it starts something to try by hand"
NEEDS_A_SERVER = "it needs a server that nothing starts"

_TEST_TOOLS = frozenset(
    "actionlint ansible-lint ava bandit basedpyright bats biome ctest eslint flake8 golangci-lint "  # noqa: SIM905
    "hadolint jest lint-imports luacheck markdownlint markdownlint-cli2 mocha mypy nox pest phpcs phpstan "
    "phpunit psalm py_compile compileall pylint pyright pytest rspec rubocop shellcheck staticcheck "
    "stylelint svelte-check swiftlint tox tsc unittest vitest vue-tsc yamllint oxlint".split()
)
# Their arguments say what they do.
RUNNERS = frozenset(
    "astro bash bazel black buf bun cabal cargo cmake composer cypress dart deno docker dotnet flutter forge "  # noqa: SIM905
    "go gofmt gradle gradlew helm isort just lake make mage meson mise mix mkdocs mvn mvnw next ng ninja nix "
    "node npm nx openspec php playwright pnpm pre-commit prettier python python3 rails rake ruby ruff sbt sh "
    "stack swift task terraform ts-node tsx turbo twine uv vite xcodebuild yarn zig zsh "
    "docker-compose".split()
)
_OTHER_PROGRAMS = frozenset(
    "[ [[ awk cat cd cmp curl diff echo egrep find git grep head jq kubectl ls npx pip poetry "  # noqa: SIM905
    "psql rg sed sqlite3 stat tail test uvicorn wc wget yq".split()
)
_WRAPPERS = (
    r"(?:[(!{]\s*|(?:if|then|elif|else|do)(?: |$)|\w+=\S*\s+|time\s+|env\s+|timeout \d+\w?\s+"
    r"|(?:npx|bunx|uvx)\s+(?:-\S+\s+)*"
    r"|(?:uv|poetry|pdm|pipenv|hatch|pixi) run\s+(?:--(?:python|with|extra|group"
    r"|project|directory) \S+\s+|-\S+\s+)*"
    r"|(?:pnpm|bundle|npm) exec\s+|\S*python[\d.]* -m\s+)*"
)
_TESTING_WORD = (
    r"(?i)(?<![a-z])(?:tests?|specs?|lint|check|typecheck|tsc|build|compile|verify"
    r"|validate|vet|clippy|analy[sz]e"
    r"|bench(?:mark)?"
    r"|gates?|preflight|e2e|coverage|smoke|vitest|jest|nextest|pytest|eslint|assemble\w*)(?-i:(?![a-z]))"
    r"|\w+(?-i:Test)\b|^ci$|^all$"
)
_CHORE = (
    r"(?i)(?<![a-z])(?:clean(?:up)?|prep(?:are)?|setup|init|reset|seed|gen(?:erate)?"
    r"|create|update|record|install"
    r"|down|teardown|watch)(?![a-z])"
)
_SERVES = (
    r"(?:npm|pnpm|yarn|bun|make|just|task|deno|turbo|nx|ng|next|astro|nuxt|vite"
    r"|wrangler|expo|mkdocs|hugo|cargo"
    r"|jekyll|tauri|artisan|php|mix|gradlew?|mvnw?|dotnet)\b.* (?:\w+:)?(?:dev"
    r"|start|serve|server|preview|watch"
    r"|storybook|up|bootRun|phx\.server)(?:[:-](?!.*(?:test|check|build))\S+)?(?: |$)"
    r"|(?:uvicorn|gunicorn|http\.server|http-server|serve|nodemon|streamlit|jupyter|ngrok|air|watch)(?: |$)"
    r"|(?:flask|fastapi|flutter|dotnet)\b.* (?:run|dev)\b|rails s|.* runserver"
    r"|.* --(?:watch|ui|reload|dev)(?: |$)"
    r"|docker.compose\b.* up\b|docker run .*-(?:p|it|d)\b|(?:tail|.* logs) .*-f\b|.*spring-boot:run"
    r"|(?:vite|(?:make|just|cargo|swift) run(?: --release)?|go run \S+)$"
    r"|(?:(?:python[\d.]*|node|bun|tsx) )?(?:\S*[/.])?(?:app|main|server|index|start|run|dev)(?:\.\w+)?$"
    r"|(?:open|xdg-open|code|n?vim?|nano|less|man)(?: |$)|cypress open"
)
_REACHES_OUT = (
    r"(?:sudo|ssh|scp|gh|aws|gcloud|az|vercel|netlify|fly|flyctl|heroku|kubectl|systemctl)(?: |$)|git push"
    r"|(?!grep|rg|test|ls|cat|pytest)\S+(?: run)? (?:\S+:)?(?:deploy|publish|release"
    r"|push|apply|destroy)(?:[ :]|$)"
    r"|(?:(?:ba)?sh )?\S*(?:deploy|publish|release)\w*\.sh"
)
_CHANGES = (
    r"git (?:-C \S+ )?(?:add|commit|checkout|switch|reset|restore|revert|stash"
    r"|merge|rebase|tag|clean|pull|clone"
    r"|rm|mv|branch -)|(?:rm|mv|kill|pkill|killall|dropdb|createdb|sed -i)(?: |$)"
    r"|(?:npm|pnpm|yarn|bun|make|just|task|prisma|alembic|rails|rake|supabase|docker"
    r"|docker-compose|php|\S*manage\.py"
    r"|python\S* manage\.py)(?: \S+){0,2} (?:\w+:)?(?:migrate|makemigrations|upgrade"
    r"|downgrade|seed|reset|drop|down"
    r"|wipe|restart|stop)(?:[ :]|$)"
    r"|(?!.*--(?:help|dry-run))(?:(?:python\S*|node|tsx|bash|sh|bun) )?\S*"
    r"(?:migrate|seed|reset|backfill|install|setup|deploy|purge|cleanup)[\w-]*\.(?:sh|py|[cm]?[jt]s)\b"
)
# Whatever stands beside them, and whatever is said of them, these are not for judging work.
_DESTROYS = (
    r"git (?:-C \S+ )?(?:commit|reset|clean|tag|rebase|merge)(?: |$)"
    r"|(?!.*--(?:help|dry-run)|e?grep|rg|git|echo|test|ls|cat)\S+(?: \S+){0,4} (?:\w+:)?"
    r"(?:delete|destroy|drop|flush|prune|purge|truncate|wipe)(?: |$)"
)
_PREPARES = (
    r"(?:npm|pnpm|yarn|bun|pip3?|uv|uv pip|poetry|bundle|composer|brew|apt|apt-get|cargo|go|make|playwright"
    r"|go mod|flutter pub|dotnet) (?:install|i|add|sync|get|tidy|restore|clean)(?: |$)|npm ci"
    r"|(?:cd|pushd|popd|export|set|source|\.|echo|sleep|mkdir|cp|touch|chmod)(?: |$)|$"
    r"|(?!.*(?:check|--dry-run|--diff| -l\b|verify))(?:(?:\S+ ){1,2}(?:fmt|format)"
    r"|black|isort|gofmt|prettier)(?: |$)"
)
_CALLS_A_SERVER = (
    r"(?:curl|wget|http|grpcurl|wscat|psql|mysql|redis-cli|mongosh|docker(?:.compose)? (?:exec|logs))\b"
)
_PLACEHOLDER = (
    r"(?<!<)<[A-Za-z][\w ./|:-]*(?<! )>|(?<![\w$@/])[\[{][A-Za-z][\w -]*[\]}](?![/.])"
    r"|(?:^|\s)(?:\.\.\.|…)(?:\s|$)"
    r"|path/to/|(?i:\byour[_-])"
)
_QUOTED = r"""'[^']*'|"(?:\\.|[^"\\])*\""""
LIMIT = 4000


def bare(command: str) -> str:
    """`command` on whole lines, without its comments or the text inside its quotes."""
    unquoted = re.sub(rf"{_QUOTED}|(?<!\S)#.*", lambda found: "" if found[0][0] == "#" else "''", command)
    return unquoted.replace("\\\n", " ")


def calls_in(command: str) -> list[str]:
    """Each program that `command` starts, with its arguments, and without what only launches it."""
    pieces = re.split(r"&&|\|\|?|[;\n]|(?<![>&])&(?!>)", bare(command[:LIMIT]))
    calls = [re.sub(f"^{_WRAPPERS}", "", " ".join(piece.split())).rstrip(") ") for piece in pieces]
    return [re.sub(r"^(?:\S*bin/|\./(?=gradlew|mvnw))", "", call)[:300] for call in calls if call]


def _is_script(program: str) -> bool:
    return bool(re.fullmatch(r"\./\S*[\w]|\S+\.sh|(?:scripts?|tools|ci)/[\w/-]+", program))


def is_known(command: str) -> bool:
    """Whether `command` calls a common program or a script, and is not just the name of one."""
    calls = calls_in(command)
    if not calls or re.match(r"\S+ [=:]|\[ (?:x )?\]", calls[0]):
        return False
    program, _, arguments = calls[0].partition(" ")
    if program in _TEST_TOOLS or _is_script(program):
        return True
    if re.match(r"(?:npx|bunx|uvx|\w+ (?:run|exec)|\S*python[\d.]* -m) \S|\S*bin/\w", command):
        return True
    return bool(arguments) and (program in RUNNERS or program in _OTHER_PROGRAMS)


def is_test(command: str) -> bool:
    """Whether `command` tests, lints or builds, so that it can only be meant to pass."""
    return any(map(_tests, calls_in(command)))


def _tests(call: str) -> bool:
    program, *arguments = call.split() or [""]
    if program in _TEST_TOOLS:
        return not {"--version", "--init", "--help", "init", "migrate"}.intersection(arguments)
    if _is_script(program):
        return names_a_test(program)
    if call.startswith(("git diff --check", "cargo doc", "bash -n", "sh -n", "php -l", "npm t ")):
        return True
    return program in RUNNERS and not re.match(_PREPARES, call) and any(map(names_a_test, arguments[:6]))


def names_a_test(word: str) -> bool:
    """As `test:unit` does, and `test-clean` does not. A test's own file may be called anything."""
    name = word.rpartition("/")[2]
    is_a_chore = re.search(_CHORE, name) and not re.match(r"test_|.*[._](?:test|spec)\.[^s]", name)
    return bool(re.search(_TESTING_WORD, word)) and not is_a_chore


def _is_a_chore(call: str) -> bool:
    """Whether `call` runs a script or a target with a name such as `db-reset` or `prepare.sh`."""
    named = re.match(r"(?:(?:npm|pnpm|yarn|bun|make|just|task)(?: run)? |(?=\S*/|\S+\.sh))(\S+)", call)
    return bool(named and "--help" not in call and re.search(_CHORE, named[1].rpartition("/")[2]))


def rewrites(command: str) -> bool:
    return bool(re.search(r"\s--(?:fix|write|update\S*)\b|:fix\b|\s-u$", bare(command)))


def is_search(command: str) -> bool:
    """Whether `command` ends in a search, which exits 1 when it finds nothing."""
    calls = calls_in(command)
    is_plain = not re.search(r"^\s*!|\|\|", bare(command))
    return is_plain and bool(calls) and bool(re.match(r"(?:e?grep|rg|git grep) ", calls[-1]))


def starts_in_background(command: str) -> bool:
    return bool(re.search(r"(?<![&>|])&(?![&>\d])", bare(command)))


def serves(call: str) -> bool:
    return bool(re.match(_SERVES, call)) and "--help" not in call


def only_prepares(command: str) -> bool:
    """Whether `command` installs, formats or moves about, and so shows nothing."""
    return all(re.match(_PREPARES, call) for call in calls_in(command))


def objection_to(command: str, *, vouched: bool = False) -> str | None:
    """Why `command` is no check. It is `vouched` for if the brief says in words that it must pass."""
    calls = calls_in(command)
    serves_itself = starts_in_background(command) and len(calls) > 1

    def does(pattern: str) -> bool:
        return any(re.match(pattern, call) for call in calls)

    if re.search(_PLACEHOLDER, bare(command[:LIMIT])):
        return "it has a blank to fill in"
    if re.search(r"(?<![\w.])(?:/Users|/home|/private|/Volumes|[A-Z]:)[/\\]", bare(command[:LIMIT])):
        return "it names a folder on its author's machine"
    if not serves_itself and any(map(serves, calls)):
        return BY_HAND
    if does(_REACHES_OUT):
        return "it acts outside the project"
    if any(re.match(_DESTROYS, call) and not _tests(call) for call in calls):
        return "it deletes data or changes the history"
    if vouched or serves_itself:
        return None
    if does(_CALLS_A_SERVER):
        return NEEDS_A_SERVER
    if only_prepares(command) or ((does(_CHANGES) or any(map(_is_a_chore, calls))) and not is_test(command)):
        return "it changes things and tests nothing"
    return None
