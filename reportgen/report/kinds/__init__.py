"""Tables and figures that only one kind of outcome has."""
