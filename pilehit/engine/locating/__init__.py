"""From recorded strikes to positions, with honest scores and intervals."""
