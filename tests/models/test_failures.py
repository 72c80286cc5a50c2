from datetime import UTC, datetime

import pytest

from pactrun.models.failures import classify
from pactrun.models.retries import retry_delay

NOW = datetime(2030, 1, 1, tzinfo=UTC)


@pytest.mark.parametrize(
    ("status", "headers"), [(529, {}), (429, {"retry-after": "45"}), (503, {"retry-after": "0"})]
)
def test_an_overload_is_retried_for_ten_minutes_without_hammering(status, headers):
    failure, delays = classify(status, headers, "", NOW), []
    while (delay := retry_delay(failure, len(delays), sum(delays), 0)) is not None:
        delays.append(delay)
    assert 555 <= sum(delays) <= 600 and min(delays[2:]) >= 2


@pytest.mark.parametrize(
    ("headers", "body"),
    [
        ({"retry-after": "3600"}, ""),
        ({"retry-after": "Tue, 01 Jan 2030 01:00:00 GMT"}, ""),
        ({"x-ratelimit-reset": "1893459600000"}, ""),
        ({}, '[{"error": {"details": [{"retryDelay": "3600s"}]}}]'),
        ({}, "You have reached your API usage limits. You will regain access on 2030-01-01 at 01:00 UTC."),
    ],
)
def test_a_distant_reset_is_read_and_left_for_the_job_to_wait_out(headers, body):
    failure = classify(429, headers, body, NOW)
    assert (failure.reset_in, retry_delay(failure, 0, 0, 7200)) == (3600, None)


@pytest.mark.parametrize("value", ["soon", "-1", "nan", "9" * 40])
def test_a_senseless_retry_after_is_ignored(value):
    assert retry_delay(classify(429, {"retry-after": value}, "", NOW), 0, 0, 0) == 0.25
