"""The paper's study: trainers × sensor groups × seeds, ranked by the metrics."""
