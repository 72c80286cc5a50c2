"""Reading what an application's plan or receipt says will change."""


def fields(answer):
    """The before and after of each column or JSON path, for an answer in which no two rows share one."""
    assert "document" in answer or "receipt" in answer, answer
    effects = (answer.get("document") or answer["receipt"])["effects"]
    return {
        field["column"] + field.get("path", ""): (field["before"], field["after"])
        for effect in effects
        for field in effect["fields"]
    }
