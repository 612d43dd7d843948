"""What every format shares: a grid of cells to a table, past titles, units, totals and notes."""
