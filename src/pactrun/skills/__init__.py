"""Skills: approved tasks, saved with all that they were seen to need.

A skill is planned afresh each time, and runs with nobody watching only while it stays within that.
"""
