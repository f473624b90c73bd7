"""A kernel machine for the equations of motion, in coordinates that need not all have been measured."""
