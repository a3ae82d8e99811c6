"""Arrays in, arrays out. A matrix's name gives its axes: `paper_terms` has a row for each paper."""
