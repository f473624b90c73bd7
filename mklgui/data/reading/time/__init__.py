"""When each row happened, and the axis on which the rows lie."""
