def calc(items):
    """The value of all items, in cents."""
    return sum(item["cents"] * item["count"] for item in items)
