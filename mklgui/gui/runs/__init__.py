"""The runs of a session: their table, their differences, and what the selected one means."""
