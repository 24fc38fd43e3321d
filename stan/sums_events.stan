// Randomly stopped sums whose magnitudes have event-level predictors or autocorrelation. The
// sufficient statistics are then those of the residuals, and move with the parameters.
functions {
  #include functions/indexing.stanfunctions
  #include functions/covariance.stanfunctions
  #include functions/mixing.stanfunctions
  #include functions/counts.stanfunctions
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
  array[n_bundles] int bundles = linspaced_int_array(n_bundles, 1, n_bundles);
  array[n_bundles] int previous = append_array({1}, bundles[1 : (n_bundles - 1)]);
  vector[n_bundles] later = rep_vector(1, n_bundles);
  later[unit_starts[1 : n_units]] = rep_vector(0, n_units);
  int n_pieces = magnitude_lag_row > 0 ? 2 : 1;
  array[2] vector[n_bundles] in_piece = {1 - later, later};
  array[2] vector[n_units] piece_events = {rep_vector(1, n_units), unit_events - 1};
  if (n_pieces == 1) {
    in_piece[1] = rep_vector(1, n_bundles);
    piece_events[1] = unit_events;
  }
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
  vector[n_bundles] shifted_log = bundle_total_log - bundle_events .* shift;
  vector[magnitude_family == 2 ? 0 : n_bundles] shifted_total;
  vector[magnitude_family == 1 ? 0 : n_bundles] shifted_further;
  if (magnitude_family == 2) {
    shifted_further = bundle_further - shift .* (bundle_total_log + shifted_log);
  } else {
    vector[n_bundles] stretch = exp(shift);
    shifted_total = bundle_total ./ stretch;
    if (magnitude_family == 3) {
      shifted_further = bundle_further .* stretch;
    }
  }

  // Under autocorrelation a unit's first event sits at its location x, and the later ones, with
  // the lagged residual taken out, at (1 - rho) x.
  array[2] real piece_slope = {1, 1 - rho};
  array[n_pieces] vector[n_units] piece_total;
  array[n_pieces] vector[n_units] piece_log;
  array[n_pieces] vector[n_units] piece_further;
  vector[n_units] total_log = rep_vector(0, n_units);
  vector[n_units] further = rep_vector(0, n_units);
  vector[n_units] log_total;
  for (p in 1 : n_pieces) {
    piece_log[p] = csr_matrix_times_vector(n_units, n_bundles, in_piece[p], bundles, unit_starts,
                                           shifted_log);
    total_log += piece_log[p];
    if (magnitude_family != 2) {
      vector[n_units] total = csr_matrix_times_vector(n_units, n_bundles, in_piece[p], bundles,
                                                      unit_starts, shifted_total);
      piece_total[p] = total;
      if (n_pieces == 1) {
        log_total = log(total);
      }
    }
    if (magnitude_family != 1) {
      piece_further[p] = csr_matrix_times_vector(n_units, n_bundles, in_piece[p], bundles,
                                                 unit_starts, shifted_further);
      further += piece_further[p];
    }
  }
  #include sums/unit_model.stan
}
