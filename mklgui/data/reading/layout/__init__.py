"""Where the rows, the headings and the series lie in a text or a sheet."""
