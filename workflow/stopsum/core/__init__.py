"""What every model shares: study files, tables, formulas, sampling and diagnostics."""
