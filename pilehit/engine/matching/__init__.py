"""Matches an unlabelled recording to the plan that was followed."""
