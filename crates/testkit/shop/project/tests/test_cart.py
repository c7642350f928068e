import unittest

from shop.cart import total


class Cart(unittest.TestCase):
    def test_adds_up_the_prices(self):
        self.assertEqual(total(["tea", "tea", "cake"]), 900)
