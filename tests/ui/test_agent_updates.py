from support.agent_clis import use_acp_stand_in


def test_an_acp_agents_plan_tool_calls_and_messages_are_on_the_timeline_as_text(desk, site):
    use_acp_stand_in(
        desk,
        """
        def turn(prompt):
            update("plan", entries=[{"content": "Greet", "priority": "high", "status": "pending"}])
            text = [{"type": "content", "content": {"type": "text", "text": "No such file"}}]
            update("tool_call", toolCallId="1", title="ls x", kind="execute", status="failed", content=text)
            write("hello.txt", "hello")
            say("I wrote <b>it</b>.")
        """,
    )
    job = desk.run("# Greet\nWrite hello.txt.\n\n## Done when\n- `test -f hello.txt`\n").job

    page = site.text(f"jobs/{job}")
    for shown in (
        "Its plan: [ ] Greet",
        "tool $ ls x (failed: No such file)",
        "The agent said: I wrote <b>it</b>.",
    ):
        assert shown in page
