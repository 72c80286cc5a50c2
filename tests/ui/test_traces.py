import subprocess
import sys
import threading
from http.server import BaseHTTPRequestHandler, ThreadingHTTPServer

import pytest

from pactrun.reports.traces.spans import spans_of
from support.desk import eventually
from support.planning import answer, plan, verdict, write

COMMAND = "## Steps\n1. run: `touch a`\n"


class Collector(ThreadingHTTPServer):
    """An OTLP receiver. It holds each request until `awake` is set, and then answers with `status`."""

    def __init__(self, message):
        super().__init__(("127.0.0.1", 0), Receiver)
        self.message, self.spans, self.bodies, self.status = message, [], [], 200
        self.awake = threading.Event()
        self.awake.set()

    def named(self, name):
        return [span for span in self.spans if span.name == name]


class Receiver(BaseHTTPRequestHandler):
    def do_POST(self):
        collector, status = self.server, self.server.status
        collector.bodies.append(body := self.rfile.read(int(self.headers["Content-Length"])))
        collector.awake.wait()
        if status == 200 and self.path == "/v1/traces":
            (batch,) = collector.message.FromString(body).resource_spans
            collector.resource, collector.key = attributes(batch.resource), self.headers["x-key"]
            collector.spans += batch.scope_spans[0].spans
        self.send_response(status)
        self.send_header("Content-Length", "0")
        self.end_headers()

    def log_message(self, *_):
        pass


def attributes(of):
    return {each.key: getattr(each.value, each.value.WhichOneof("value")) for each in of.attributes}


@pytest.fixture
def collector(desk):
    service = pytest.importorskip(
        "opentelemetry.proto.collector.trace.v1.trace_service_pb2",
        reason='The otel extra is not installed: pip install ".[otel]"',
    )
    with Collector(service.ExportTraceServiceRequest) as collector:
        threading.Thread(target=collector.serve_forever, args=(0.01,), daemon=True).start()
        desk.env["OTEL_EXPORTER_OTLP_ENDPOINT"] = f"http://127.0.0.1:{collector.server_port}"
        yield collector
        collector.awake.set()
        collector.shutdown()


def test_a_resumed_job_is_one_trace_of_steps_actions_and_calls_without_content(desk, provider, collector):
    desk.use(provider, "planner", "verifier")
    desk.env["OTEL_EXPORTER_OTLP_HEADERS"] = "x-key=abc"
    provider.script("planner", plan(write("private.txt", "private"), text="private"))
    provider.script("verifier", verdict("CONFIRMED", "private"))
    contract = "# private\n## Steps\n1. Write private.\n2. run: `echo private`\n## Done when\n- `cat private.txt` passes\n"
    job = desk.run(contract, review=True).job
    summary = desk.api().approve(job)
    (root,) = eventually(lambda: collector.named("invoke_workflow job"))

    by_id = {span.span_id: span for span in collector.spans}
    assert len(by_id) == len(collector.spans) and {span.trace_id for span in collector.spans} == {
        root.trace_id
    }
    tree = {(by_id[span.parent_span_id].name, span.name) for span in collector.spans if span != root}
    assert tree >= {
        ("invoke_workflow job", "invoke_agent builtin"),
        ("invoke_agent builtin", "chat planner"),
        ("invoke_agent builtin", "execute_tool file_write"),
        ("invoke_workflow job", "step 2"),
        ("verdict", "chat verifier"),
        ("invoke_workflow job", "waiting"),
        ("invoke_workflow job", "landing"),
    }
    calls = [attributes(span) for span in collector.spans if span.name.startswith("chat")]
    assert {(each["gen_ai.operation.name"], each["gen_ai.provider.name"]) for each in calls} == {
        ("chat", "openai")
    }
    assert sum(each["gen_ai.usage.input_tokens"] for each in calls) == provider.input_tokens
    assert sum(each["gen_ai.usage.output_tokens"] for each in calls) == provider.output_tokens
    assert sum(each["pact.cost_usd"] for each in calls) == pytest.approx(float(summary.cost_usd))
    assert (collector.resource["service.name"], collector.key) == ("pact", "abc")
    assert b"private" not in b"".join(collector.bodies)


def test_a_sub_job_and_its_calls_hang_under_the_step_that_delegated(desk, provider):
    desk.use(provider, "planner", "verifier")
    provider.script("planner", {"mode": "delegate", "tasks": ["One part"]})
    provider.always("planner", answer("Done."))
    provider.always("verifier", verdict("CONFIRMED"))
    spans = {span.id: span for span in spans_of(desk.api().store, desk.run("# Share\nShare it.\n").job)}

    def ancestry(span):
        return (*ancestry(spans[span.parent]), span.name) if span.parent else (span.name,)

    step = ("invoke_workflow job", "invoke_agent builtin")
    assert (*step, *step, "chat planner") in set(map(ancestry, spans.values()))


@pytest.mark.slow
def test_the_command_exits_while_the_collector_hangs(desk, collector):
    collector.awake.clear()
    desk.env |= {
        "OTEL_EXPORTER_OTLP_TIMEOUT": "600",
        "OTEL_INSTRUMENTATION_GENAI_CAPTURE_MESSAGE_CONTENT": "true",
    }
    assert desk.pact("run", desk.contract(COMMAND), "--yes").returncode == 0
    eventually(lambda: collector.bodies)
    assert not collector.spans
    collector.awake.set()
    assert attributes(eventually(lambda: collector.named("run"))[0])["pact.target"] == "touch a"


@pytest.mark.slow
def test_cancelling_a_job_that_waits_completes_its_trace(desk, collector):
    job = desk.run(COMMAND, review=True).job
    eventually(lambda: collector.named("step 1"))
    desk.api().cancel(job)
    (root,) = eventually(lambda: collector.named("invoke_workflow job"))
    assert attributes(root)["pact.job.state"] == "cancelled"


@pytest.mark.slow
def test_what_a_collector_refused_goes_out_with_a_later_job_whose_wish_for_content_is_its_own(
    desk, collector
):
    collector.status = 400
    desk.run("## Steps\n1. run: `touch private`\n")
    eventually(lambda: collector.bodies)
    collector.status = 200
    desk.env["OTEL_INSTRUMENTATION_GENAI_CAPTURE_MESSAGE_CONTENT"] = "true"
    desk.run(COMMAND)
    eventually(lambda: len(collector.named("invoke_workflow job")) == 2)
    eventually(lambda: not list(desk.home.glob("traces/*/*")))
    assert len({span.span_id for span in collector.spans}) == len(collector.spans)
    sent = b"".join(collector.bodies)
    assert b"touch a" in sent and b"private" not in sent


def test_with_no_variable_nothing_is_imported_or_started(desk):
    script = "import sys; from pathlib import Path; from pactrun.api import Pact; print(Pact().run(Path(sys.argv[1]), yes=True).state, 'opentelemetry' in sys.modules)"
    done = subprocess.run(
        [sys.executable, "-c", script, desk.contract(COMMAND)],
        cwd=desk.root,
        env=desk.env,
        capture_output=True,
        text=True,
    )
    assert done.stdout == "landed False\n"
    assert not (desk.home / "traces").exists()


@pytest.mark.parametrize(
    "variable", ["OTEL_SDK_DISABLED=true", "OTEL_TRACES_EXPORTER=none", "OTEL_EXPORTER_OTLP_PROTOCOL=grpc"]
)
def test_no_exporter_starts_when_it_is_turned_off_or_cannot_speak_the_protocol(desk, collector, variable):
    desk.env.update([variable.split("=")])
    assert desk.run(COMMAND, yes=False).state == "waiting"
    assert not (desk.home / "traces").exists()
