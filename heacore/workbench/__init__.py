"""Everything around the computing: the command line, saved work, words, charts and export."""
