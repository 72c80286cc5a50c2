import json
import os

import pytest

from pactrun.core.errors import UsageError
from pactrun.settings.sources import Settings
from pactrun.stage.secret_scan import SecretScan
from pactrun.stage.secrets import rules_for

KEY = "-----BEGIN RSA PRIVATE KEY-----\n"


def hidden(desk, *hide):
    settings = Settings(desk.root, desk.env)
    found = SecretScan(str(desk.root), desk.folder, rules_for(settings, hide)).found
    return {os.path.relpath(path, desk.root) for path in found}


def test_credentials_are_hidden_and_their_innocent_namesakes_are_not(desk):
    committed = {"deploy/server.key": KEY, "prod.env": "API_TOKEN=abc", ".env.production": ""}
    desk.commit(committed)
    desk.commit(
        {"tests/server.key": KEY, ".env.test": "A=1", "versions.env": "GO=1.22", "ca.pem": "CERTIFICATE"}
    )
    desk.commit(
        {".npmrc": "always-auth=true\n//r.invalid/:_authToken=${NPM_TOKEN}\n", "id_rsa.pub": "ssh-rsa"}
    )
    desk.commit({".cargo/config.toml": '[env]\nSORT_KEY = "id"', "NuGet.Config": '<add key="a" value="b" />'})
    secrets = {
        **dict.fromkeys([".netrc", ".pypirc", ".dev.vars", "local.env", "a/terraform.tfstate.backup"], ""),
        **dict.fromkeys(["tests/mine.pem", "deploy_key", "shop-0123456789ab.json"], f'"private_key": "{KEY}'),
        "gcp.json": '{\n  "type": "service_account",\n  "private_key": "' + KEY + '"}',
        ".cursor/mcp.json": '{"env": {"API_KEY": "abc"}}',
        "web/.cargo/config.toml": '[registry]\ntoken = "abc"',
        "bundle.crt": f"-----BEGIN CERTIFICATE-----\n{KEY}",
        "secrets/db_password.txt": "hunter2hunter2\n",
        "PROD.ENV": "API_TOKEN=abc",
        "web/.npmrc": "//r.invalid/:_authToken=abc",
        ".aws/credentials": "aws_secret_access_key = abc",
        "clone/.git/config": "url = https://me:abc@git.invalid/a",
    }
    desk.write(
        secrets
        | {
            "node_modules/a/test.key": KEY,
            "credentials/__init__.py": "",
            "sample.env": "",
            "token.txt": "A token is a word.",
        }
    )
    assert hidden(desk) == {*committed, *secrets}


def test_copies_of_credentials_and_keys_of_any_name_are_hidden(desk):
    copies = ["#.env#", "..env.swp", ".netrc.bak", "prod.env.bak", "app.env.local", "env.production"]
    secrets = {
        **dict.fromkeys([*copies, ".pypirc~", ".npmrc.old.1", "id_rsa copy"], "_authToken=abc"),
        **dict.fromkeys(["server.key.old", "ci/github_actions", "notes.txt"], KEY + "A" * 64),
    }
    code = f"token = read()\nHEADER = {KEY!r}\n" * 3
    desk.write(secrets | dict.fromkeys(["env.py", "vite.env.ts", "a.py.bak", ".env.example.bak"], code))
    assert hidden(desk) == hidden(desk) == set(secrets)


def test_hide_the_config_and_claude_codes_rules_add_up(desk):
    secrets = {"a/b.sqlite", "private", "docs/plan.md", "a/notes.txt", "mine.csv", "vault"}
    desk.write(
        dict.fromkeys(["a/b.sqlite", "private/x", "docs/plan.md", "a/notes.txt", "mine.csv", "vault/x"], "")
    )
    desk.write(dict.fromkeys(["a/docs/plan.md", "node_modules/a/notes.txt", "open.txt"], ""))
    deny = ["Read(./private/**)", "Read(notes.txt)", "Read(node_modules/**)", "Edit(open.txt)", "Read"]
    desk.write(
        {
            ".claude/settings.json": "\ufeff" + json.dumps({"permissions": {"deny": deny}}),
            "../home/.claude/settings.json": json.dumps(
                {"permissions": {"deny": [f"Read(/{desk.root}/*.csv)"]}}
            ),
            ".pact/config.toml": 'hide = ["vault/"]',
        }
    )
    assert hidden(desk, "*.sqlite", "/docs/plan.md") == secrets


def test_claude_code_settings_that_cannot_be_read_are_an_error(desk):
    desk.write({".claude/settings.json": '{"permissions": {"deny": ["Read(a)",]}}'})
    with pytest.raises(UsageError, match=r"settings\.json: cannot tell which files"):
        hidden(desk)
