"""Record, label and locate hammer strikes on concrete piles from acoustic emission."""

__version__ = "1.0.0"
