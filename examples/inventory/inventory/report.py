from inventory.stock import calc


def report(items):
    return f"{len(items)} items, worth ${calc(items) / 100:.2f}"
