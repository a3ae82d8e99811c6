"""The papers' experiments, and the baselines that meikan is measured against."""
