"""The browser's process. It runs in the sandbox, so it can only report. Start at `driver`."""
