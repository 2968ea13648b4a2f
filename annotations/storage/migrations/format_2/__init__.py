"""The steps from format 1 to format 2, one module for each group of tables. Each has an `upgrade`."""
