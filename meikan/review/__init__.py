"""Reviewer matching: from a chair's files to scores, conflicts, an assignment and recruits."""
