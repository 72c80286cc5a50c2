# Runs a contract, and opens a pull request if its work lands. Copy it to .github/workflows/pact.yml.
#
# Each run gets a new runner with an empty journal, and so a new daily cap: the cap below bounds one run,
# not one day. Set a limit with your model provider too.
name: Pact

on:
  workflow_dispatch:
    inputs:
      contract:
        description: The contract's path in this repository
        type: string
        required: true

permissions:
  contents: write
  pull-requests: write

concurrency: pact

defaults:
  run:
    shell: bash

jobs:
  contract:
    runs-on: ubuntu-latest
    timeout-minutes: 60
    env:
      # Replace OWNER and COMMIT with the repository and the commit that you install Pact from.
      PACT_SOURCE: git+https://github.com/OWNER/pact@COMMIT
      PACT_DAILY_CAP: "2.00"
      BRANCH: pact/${{ github.run_id }}-${{ github.run_attempt }}
    steps:
      - uses: actions/checkout@v5
        with:
          persist-credentials: false # Steps can read .git.

      - uses: actions/setup-python@v6
        with:
          python-version: "3.12"

      - name: Install Pact
        run: |
          python -m venv "$RUNNER_TEMP/pact"
          "$RUNNER_TEMP/pact/bin/pip" install "$PACT_SOURCE"
          mkdir "$RUNNER_TEMP/bin"
          ln -s "$RUNNER_TEMP/pact/bin/pact" "$RUNNER_TEMP/bin/"
          echo "$RUNNER_TEMP/bin" >> "$GITHUB_PATH"
          # Ubuntu restricts the user namespaces that the full sandbox needs.
          sudo sysctl kernel.apparmor_restrict_unprivileged_userns=0

      # The key goes into PACT_HOME, which steps cannot see. It is never in the job's environment,
      # so no contract can ask for it with env:.
      - name: Install the signing key
        env:
          KEY: ${{ secrets.PACT_SIGNING_KEY }}
        run: |
          : "${KEY:?Add the secret PACT_SIGNING_KEY. Make it with: openssl genpkey -algorithm ed25519}"
          export PACT_HOME="$RUNNER_TEMP/pact-home"
          echo "PACT_HOME=$PACT_HOME" >> "$GITHUB_ENV"
          umask 077
          mkdir "$PACT_HOME"
          printf '%s\n' "$KEY" > "$PACT_HOME/signing-key.pem"
          pact key

      - name: Run the contract
        id: job
        env:
          CONTRACT: ${{ inputs.contract }}
          ANTHROPIC_API_KEY: ${{ secrets.ANTHROPIC_API_KEY }}
        run: |
          test -f "./$CONTRACT" || { echo "The contract is not a file in this repository."; exit 2; }
          # What steps print must not be taken for commands to the runner.
          pause=$(openssl rand -hex 16)
          echo "::stop-commands::$pause"
          status=0
          { pact run --yes --branch "$BRANCH" --json "./$CONTRACT" > "$RUNNER_TEMP/events.jsonl"; } 2>&1 || status=$?
          echo "::$pause::"
          jq -r 'select(.type == "summary") | "id=\(.job)", "state=\(.state)"' "$RUNNER_TEMP/events.jsonl" >> "$GITHUB_OUTPUT"
          exit "$status"

      - name: Write the receipt
        if: ${{ !cancelled() && steps.job.outputs.id }}
        env:
          JOB: ${{ steps.job.outputs.id }}
        run: |
          mkdir "$RUNNER_TEMP/receipt"
          pact receipt "$JOB" --json > "$RUNNER_TEMP/receipt/receipt.json"
          pact receipt "$JOB" --html > "$RUNNER_TEMP/receipt/receipt.html"
          pact receipt "$JOB" --markdown > "$RUNNER_TEMP/receipt/receipt.md"
          cat "$RUNNER_TEMP/receipt/receipt.md" >> "$GITHUB_STEP_SUMMARY"

      - uses: actions/upload-artifact@v4
        if: ${{ !cancelled() && steps.job.outputs.id }}
        with:
          name: receipt-${{ github.run_attempt }}
          path: ${{ runner.temp }}/receipt

      - name: Open the pull request
        if: steps.job.outputs.state == 'landed'
        env:
          GH_TOKEN: ${{ github.token }}
        run: |
          gh auth setup-git
          git push origin "refs/heads/$BRANCH"
          gh pr create --head "$BRANCH" --base "$GITHUB_REF_NAME" \
            --title "$(git log -1 --format=%s "$BRANCH" --)" --body-file "$RUNNER_TEMP/receipt/receipt.md"
