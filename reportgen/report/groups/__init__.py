"""The parts of the section on subgroups."""
