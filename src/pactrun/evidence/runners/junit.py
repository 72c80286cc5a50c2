"""JUnit XML, which Maven, Gradle, PHPUnit, CTest and many others write."""

from pactrun.evidence.report import Report, Result, shortened


def read(text: str) -> Report | None:
    if "<testsuite" not in text or "<!ENTITY" in text:
        return None
    from xml.etree import ElementTree

    try:
        root = ElementTree.fromstring(text.lstrip("\ufeff \t\r\n"))
    except (ElementTree.ParseError, ValueError):
        return None
    if root.tag not in ("testsuite", "testsuites"):
        return None
    results = []
    for case in root.iter("testcase"):
        name = "::".join(filter(None, (case.get("classname"), case.get("name"))))
        problem = next((each for each in case if each.tag in ("failure", "error")), None)
        if problem is not None:
            why = shortened(f"{problem.get('message', '')}\n{problem.text or ''}".strip())
            is_file = problem.get("message") == "collection failure"
            results.append((name, Result("unloaded" if is_file else "failed", why=why)))
        else:
            skipped = case.find("skipped") is not None or case.get("status") in ("notrun", "disabled")
            results.append((name, Result("skipped" if skipped else "passed")))
    return Report.of(results)
