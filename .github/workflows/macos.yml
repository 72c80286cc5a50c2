# Seatbelt can only be tested on macOS. Until this has passed, Pact labels it untested.
name: macOS

on:
  workflow_dispatch:
  push:
    branches: [main]
  pull_request:

permissions:
  contents: read

jobs:
  sandbox:
    runs-on: macos-latest
    timeout-minutes: 20
    steps:
      - uses: actions/checkout@v4
      - uses: actions/setup-python@v5
        with:
          python-version: "3.11"
      - uses: actions/setup-go@v5
        with:
          go-version: stable
          cache: false
      - name: Install
        run: |
          brew install postgresql@15
          echo "$(brew --prefix postgresql@15)/bin" >> "$GITHUB_PATH"
          python -m venv .venv
          .venv/bin/pip install -e . pytest uv
      - name: Run the conformance suite
        run: .venv/bin/pytest tests/sandbox --confcutdir=tests/sandbox
