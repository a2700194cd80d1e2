"""A cell -> people: screening, full names, name order, and their word lists."""
