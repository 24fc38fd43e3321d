// Adds each unit's likelihood, with the unit's own effect integrated out. It takes the unit's
// `location`, `total_log` and `further`: the sum of squares of log z (lognormal) or of 1 / z
// (inverse Gaussian). The unit's events come in pieces, each at `piece_slope` times the location.
vector[n_spreads] log_precisions = -2 * predictor[spread_row];
vector[n_spreads] precisions = exp(log_precisions);
vector[n_units] precision = picked(precisions, unit_spread);
vector[n_unit_sds] log_variances = 2 * predictor[unit_sd_row];
vector[n_unit_sds] variances = exp(log_variances);
if (magnitude_family == 1) {
  target += dot_product(precision, total_log)
            + dot_product(spread_events, precisions .* log_precisions - lgamma(precisions));
} else if (magnitude_family == 2) {
  target += 0.5 * (dot_product(spread_events, log_precisions) - dot_product(precision, further));
} else {
  target += dot_product(spread_events, 0.5 * log_precisions + precisions) - 0.5 * sum(total_log);
}

if (magnitude_family == 1 && n_pieces == 1 && n_unit_sds > 0) {
  vector[n_units] unit_shape = unit_events .* precision;
  vector[n_units] log_scaled = picked(log_precisions, unit_spread) + log_total;
  vector[n_units] away = log_scaled - location;
  vector[n_units] unit_variance = picked(variances, unit_sd);
  vector[n_units] log_unit_variance = picked(log_variances, unit_sd);
  vector[n_units] unit_mixed = log_normal_mixture(unit_shape, away, unit_variance,
                                                  log_unit_variance, unit_correction, unit_limit,
                                                  unit_nodes, unit_weights);
  target += sum(unit_mixed) - dot_product(unit_shape, log_scaled);
} else {
  // With the unit's effect e, the rest is linear e - quadratic e^2 / 2 - sum of heft exp(pace e).
  int n_terms = magnitude_family == 2 ? 0 : n_pieces * (magnitude_family == 1 ? 1 : 2);
  array[n_terms] vector[n_units] heft;
  array[n_terms] real pace;
  vector[n_units] linear = rep_vector(0, n_units);
  vector[n_units] evidence = rep_vector(0, n_units);  // the lognormal's quadratic
  for (p in 1 : n_pieces) {
    vector[n_units] at = location * piece_slope[p];
    vector[n_units] weight = precision .* piece_events[p];
    vector[n_units] rise;
    if (magnitude_family == 1) {
      rise = -weight;
      target += dot_product(rise, at);
      heft[p] = precision .* piece_total[p] .* exp(-at);
      pace[p] = -piece_slope[p];
    } else if (magnitude_family == 2) {
      vector[n_units] of_logs = precision .* piece_log[p];
      rise = of_logs - weight .* at;
      target += 0.5 * dot_product(at, of_logs + rise);
    } else {
      vector[n_units] growth = exp(at);
      rise = 0.5 * piece_events[p];
      target += dot_product(rise, at);
      heft[p] = 0.5 * precision .* piece_total[p] ./ growth;
      pace[p] = -piece_slope[p];
      heft[n_pieces + p] = 0.5 * precision .* piece_further[p] .* growth;
      pace[n_pieces + p] = piece_slope[p];
    }
    if (n_unit_sds > 0) {
      linear += rise * piece_slope[p];
      evidence += weight * square(piece_slope[p]);
    }
  }
  if (n_unit_sds == 0) {
    for (t in 1 : n_terms) {
      target += -sum(heft[t]);
    }
  } else {
    #include sums/unit_integral.stan
  }
}
