PRICES = {"tea": 250, "cake": 400}
lookups = []


def price(name):
    """In cents. Each call stands for a slow query."""
    lookups.append(name)
    return PRICES[name]
