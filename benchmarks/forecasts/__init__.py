"""How far ahead the automatic forecaster sees, beside other libraries."""
