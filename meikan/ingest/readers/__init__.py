"""One reader a format. `formats` chooses among them, and `reading` turns their entries into records."""
