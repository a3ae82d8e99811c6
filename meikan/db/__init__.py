"""Tables, queries and the embedded server. All SQL lives here."""
