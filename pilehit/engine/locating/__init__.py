"""From recorded strikes to positions, with honest scores and intervals.

docs/locating.md gives the method. Start reading at `training.train` and `locator.Locator`.
"""
