if (dependence_row > 0) {
  vector[n_units] log_expected;
  if (n_cells < n_units) {
    log_expected = log(1 + cell_mean)[unit_cell];
  } else {
    log_expected = log(1 + cell_mean[unit_cell]);
  }
  location += (log_events - log_expected) * element(predictor, dependence_row);
}
