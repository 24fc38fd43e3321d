if (n_hurdles > 0) {
  vector[n_hurdles] log_odds = predictor[hurdle_row];
  target += dot_product(hurdle_passed, log_odds) - dot_product(hurdle_units, log1p_exp(log_odds));
}

vector[n_cells] log_mean = predictor[cell_row];
if (count_lag_row > 0) {
  log_mean += (has_previous .* (previous_log_count - log1p_exp(predictor[previous_row])))
              * tanh(element(predictor, count_lag_row));
}
vector[n_cells] cell_mean = exp(log_mean);
if (count_family > 0) {
  vector[n_cells] log_zero;  // the log probability of no event
  real dispersion = count_family > 1 ? exp(element(predictor, count_dispersion_row)) : 0;
  if (count_family == 1) {
    log_zero = -cell_mean;
    target += dot_product(cell_events, log_mean) + dot_product(cell_units, log_zero)
              - log_factorials;
  } else if (count_family == 2) {
    // Without the floor the shape runs to infinity on under-dispersed counts.
    real shape = inv_square(0.01 + dispersion);
    vector[n_cells] log_ratio = log(1 + cell_mean * inv(shape));
    if (truncated) {
      log_zero = -shape * log_ratio;
    }
    target += dot_product(cell_events, log_mean) - dot_product(cell_events, log_ratio)
              - shape * dot_product(cell_units, log_ratio)
              + dot_product(size_units, lgamma(size_count + shape))
              - sum(size_units) * lgamma(shape) - all_events * log(shape) - log_factorials;
  } else if (count_family == 3) {
    real variance = square(dispersion);
    vector[n_pairs] pair_variance = rep_vector(variance, n_pairs);
    vector[n_pairs] log_pair_variance = rep_vector(log(variance), n_pairs);
    vector[n_pairs] centre = log_mean[pair_cell] - 0.5 * variance;
    vector[n_pairs] mixed = log_normal_mixture(pair_count, centre, pair_variance,
                                               log_pair_variance, count_correction, count_limit,
                                               count_nodes, count_weights);
    target += dot_product(pair_units, mixed) - log_factorials;
    if (truncated) {
      log_zero = mixed[1 : n_cells];
    }
  } else {
    real nu = 1 + dispersion;
    vector[n_cells] log_rate = com_log_rate(log_mean, nu);
    log_zero = -com_log_normalisers(log_rate, nu, log_factorial);
    target += dot_product(cell_events, log_rate) + dot_product(cell_units, log_zero)
              - nu * log_factorials;
  }
  if (truncated) {
    target += -dot_product(cell_units, log1m_exp(log_zero));
  }
}
