// Takes each unit's `location`, `total`, `log_total`, `total_log` and `further`, and adds its
// likelihood with the unit's own effect integrated out.
vector[n_spreads] log_spread = predictor[spread_row];
if (n_unit_sds == 0) {
  target += sum(unit_log_likelihood(magnitude_family, unit_events, total, total_log, further,
                                    location, log_spread[unit_spread]));
} else {
  vector[n_unit_sds] log_variances = 2 * predictor[unit_sd_row];
  vector[n_units] variance = exp(log_variances)[unit_sd];
  vector[n_spreads] log_precision = -2 * log_spread;
  vector[n_spreads] precisions = exp(log_precision);
  vector[n_units] precision = precisions[unit_spread];
  if (magnitude_family == 1) {
    vector[n_units] shape = unit_events .* precision;
    target += dot_product(precision, total_log - unit_events .* log_total)
              - dot_product(unit_events, lgamma(precisions)[unit_spread])
              + sum(log_normal_mixture(shape, log_precision[unit_spread] + log_total - location,
                                       variance, log_variances[unit_sd], unit_nodes,
                                       unit_weights));
  } else if (magnitude_family == 2) {
    vector[n_units] mean_variance = variance + 1 ./ (unit_events .* precision);
    target += -dot_product(unit_events - 1, log_spread[unit_spread])
              - 0.5 * (dot_product(precision, further - square(total_log) ./ unit_events)
                       + sum(log(mean_variance))
                       + sum(square(total_log ./ unit_events - location) ./ mean_variance));
  } else {
    #include sums/inverse_gaussian_unit.stan
  }
}
