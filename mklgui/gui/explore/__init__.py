"""The Explore page: experiments by hand on a system, its data and a fitted model."""
