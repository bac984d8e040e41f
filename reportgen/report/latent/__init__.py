"""The parts of the section on phenotypes."""
