"""A file or a folder for each method. `forecasting/catalogue.py` lists them."""
