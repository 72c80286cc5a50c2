"""Whether every part of a command line is known only to test, build or look.

What is not listed here does not count, so a program that nobody thought of is left alone.
"""

import re

from pactrun.contract import programs

_LOOKS = (
    r"(?:\[\[?|test|e?grep|rg|ls|cat|head|tail|wc|diff|cmp|stat|file|du|jq|cut|tr|uniq|sort|which|command -v"
    r"|pwd|date|basename|dirname|sed -n|awk|find(?!.* -(?:delete|exec|ok|fprint))"
    r"|git (?:-C \S+ )?(?:diff|status|log|show|grep|ls-files|check-ignore|rev-parse)"
    r"|(?:npm|pnpm|pip) (?:list|ls|show)|docker.compose(?: -f \S+)* config"
    r"|gofmt -[ld]|pre-commit run|(?:npm|pnpm|yarn|cargo) audit(?! fix)"
    r"|make$|\S+(?: [\w./-]+)? --(?:version|help)$)(?: |$)"
)
# These end with the shell that runs them.
_SHELL_ONLY = (
    r"(?:cd|pushd|popd|export|set|echo|printf|true|false|exit|sleep|mktemp|for|done|fi|\}"
    r"|(?:source|\.) \S*/activate)(?: |$)|\w+=\S*$|$"
)
# Each word after these is a target, and all of them run.
_TAKES_TARGETS = ("make", "rake", "gradle", "gradlew", "mvn", "mvnw")
# What stands between a runner and the name of what it runs.
_BEFORE_THE_NAME = (
    r" (?:(?:-[CFfpw]|-pl|--(?:filter|prefix|workspace|dir|cwd|project)|workspace"
    r"|-scheme|-project|-workspace|-destination) \S+"
    r"|[-+]\S*|\w+=\S*|\d*>\S*(?: /\S+)?|run(?:-script)?|compose|flake|xtask|artisan|\S*manage\.py)(?= |$)"
)
_WRITES_A_FILE = r">(?![>&]| ?/dev/null| ?/tmp/)"
_PROBES = r"(?:curl|wget) .*\b(?:localhost|127\.0\.0\.1)\b"
_TENDS_A_SERVER = rf"{_PROBES}|(?:kill|wait|trap)(?: |$)"
_SUBSTITUTION = r"\$\(([^()]*)\)|`([^`]*)`"


def unknown_part(command: str) -> str | None:
    """The first part of `command` that may do something else, if there is one."""
    if len(command) > programs.LIMIT or re.search(_WRITES_A_FILE, programs.bare(command)):
        return command
    # The shell expands $(...) between double quotes too.
    expanded = re.sub(
        r""""(?:\\.|[^"\\])*"|('[^']*')""", lambda found: "''" if found[1] else found[0], command
    )
    inner = [first or second for first, second in re.findall(_SUBSTITUTION, expanded)]
    outer = re.sub(_SUBSTITUTION, "x", programs.bare(command))
    if re.search(r"[$<]\(", outer):
        return command
    calls = [call for part in (outer, *inner) for call in programs.calls_in(part)]
    if programs.starts_in_background(command) and any(re.match(_PROBES, call) for call in calls):
        # It starts a server of its own, which ends with the check, and asks that.
        calls = [call for call in calls if not (programs.serves(call) or re.match(_TENDS_A_SERVER, call))]
    return next((call for call in calls if not _is_read_only(call)), None)


def _is_read_only(call: str) -> bool:
    if re.match(f"{_LOOKS}|{_SHELL_ONLY}", call):
        return True
    if not programs.is_test(call) or programs.rewrites(call):
        return False
    # In `python mail.py --to test`, the word "test" is no name of what runs.
    program, *names = re.sub(_BEFORE_THE_NAME, "", call).split()
    if program in _TAKES_TARGETS:
        return all(name == "clean" or programs.names_a_test(name) for name in names)
    if program not in programs.RUNNERS or re.search(
        r" --(?:test|check|build)\b|^cargo doc|^\w+ -[nl] ", call
    ):
        return True
    if program in ("docker", "docker-compose", "xcodebuild"):  # What they run comes last.
        return any(re.fullmatch(r"build|test|pytest|rspec", name) for name in names)
    return any(programs.names_a_test(re.sub(r"^(?:\./)?build/", "", name)) for name in names[:1])
