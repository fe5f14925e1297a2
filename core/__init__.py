"""The rules. Everything here takes values and returns values: no trio, no clock, no I/O."""
