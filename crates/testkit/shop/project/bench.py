"""Prints how many price lookups a cart of six items takes."""

from shop import cart, prices

cart.total(["tea", "cake"] * 3)
print(len(prices.lookups))
