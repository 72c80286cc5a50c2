import unittest

from inventory.report import report


class ReportTest(unittest.TestCase):
    def test_it_adds_up_the_stock(self):
        items = [{"cents": 250, "count": 4}, {"cents": 99, "count": 1}]
        self.assertEqual(report(items), "2 items, worth $10.99")
