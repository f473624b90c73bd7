"""A model at work on a running experiment: the Apply page, many files, and the offers that go with them."""
