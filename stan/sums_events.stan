// Randomly stopped sums whose magnitudes have event-level predictors or autocorrelation. The
// sufficient statistics are then those of the residuals, and move with the parameters.
functions {
  #include functions/covariance.stanfunctions
  #include functions/mixing.stanfunctions
  #include functions/counts.stanfunctions
  #include functions/magnitudes.stanfunctions
}
data {
  #include hierarchy/data.stan
  #include sums/count_data.stan
  #include sums/unit_data.stan
  // A bundle is a unit's events on one row of the design. Autocorrelation needs single events.
  int<lower=1> n_bundles;
  array[n_bundles] int bundle_row;
  vector<lower=1>[n_bundles] bundle_events;
  vector<lower=0>[n_bundles] bundle_total;
  vector[n_bundles] bundle_total_log;
  vector[n_bundles] bundle_further;
  array[n_units + 1] int unit_starts;
  int<lower=0> magnitude_lag_row;  // 0 with no autocorrelation
}
transformed data {
  #include sums/count_transformed_data.stan
  vector[n_units] log_events = log(unit_events);
  array[n_bundles] int bundles = linspaced_int_array(n_bundles, 1, n_bundles);
  array[n_units] int first = unit_starts[1 : n_units];
  array[n_bundles] int previous = append_array({1}, bundles[1 : (n_bundles - 1)]);
  vector[n_bundles] ones = rep_vector(1, n_bundles);
  vector[n_bundles] later = ones;
  later[first] = rep_vector(0, n_units);
  vector[n_units] one_event = rep_vector(1, n_units);
  vector[n_units] later_events = unit_events - 1;
}
parameters {
  #include hierarchy/parameters.stan
}
transformed parameters {
  #include hierarchy/transformed_parameters.stan
}
model {
  #include hierarchy/model.stan
  #include sums/count_model.stan
  vector[n_units] location = rep_vector(0, n_units);
  #include sums/dependence.stan

  // The statistics of each bundle's magnitudes, once they are divided by exp(shift).
  vector[n_bundles] shift = predictor[bundle_row];
  real rho = 0;
  if (magnitude_lag_row > 0) {
    rho = tanh(element(predictor, magnitude_lag_row));
    shift += (later .* (bundle_total_log - shift)[previous]) * rho;
  }
  vector[n_bundles] shifted_total = bundle_total .* exp(-shift);
  vector[n_bundles] shifted_log = bundle_total_log - bundle_events .* shift;
  vector[n_bundles] shifted_further = rep_vector(0, n_bundles);
  if (magnitude_family == 2) {
    shifted_further = bundle_further - shift .* (bundle_total_log + shifted_log);
  } else if (magnitude_family == 3) {
    shifted_further = bundle_further .* exp(shift);
  }
  vector[n_units] total = csr_matrix_times_vector(n_units, n_bundles, ones, bundles, unit_starts,
                                                  shifted_total);
  vector[n_units] total_log = csr_matrix_times_vector(n_units, n_bundles, ones, bundles,
                                                      unit_starts, shifted_log);
  vector[n_units] further = rep_vector(0, n_units);
  if (magnitude_family > 1) {
    further = csr_matrix_times_vector(n_units, n_bundles, ones, bundles, unit_starts,
                                      shifted_further);
  }
  if (magnitude_lag_row == 0) {
    vector[n_units] log_total = log(total);
    #include sums/unit_model.stan
  } else {
    #include sums/lagged_unit_model.stan
  }
}
