if (dependence_row > 0) {
  location += element(predictor, dependence_row) * (log_events - log(1 + cell_mean)[unit_cell]);
}
