// A unit's first event sits at the unit's log mean x. The later ones, with the lagged residual
// taken out, sit at (1 - rho) x. The unit's effect is integrated out by quadrature.
vector[n_units] log_spread = predictor[spread_row][unit_spread];
vector[n_units] first_total = shifted_total[first];
vector[n_units] first_log = shifted_log[first];
vector[n_units] first_further = shifted_further[first];
vector[n_units] later_total = total - first_total;
vector[n_units] later_log = total_log - first_log;
vector[n_units] later_further = further - first_further;

vector[n_units] centre = location;
vector[n_units] width = rep_vector(0, n_units);
vector[n_units] variance = rep_vector(1, n_units);
if (n_unit_sds > 0) {
  vector[n_units] precision = exp(-2 * log_spread);
  vector[n_units] later_sum = later_log;
  if (magnitude_family != 2) {
    later_sum = later_events .* log((later_total + 1e-8) ./ (later_events + 1e-8));
  }
  variance = exp(2 * predictor[unit_sd_row])[unit_sd];
  vector[n_units] curvature = precision + precision .* later_events * square(1 - rho)
                              + 1 ./ variance;
  centre = (precision .* (first_log + later_sum * (1 - rho)) + location ./ variance) ./ curvature;
  width = 1 ./ sqrt(curvature);
  target += -0.5 * sum(log(curvature .* variance));
}
// Sums run relative to the first node, which is the central one.
vector[n_units] central = rep_vector(0, n_units);
vector[n_units] mass = rep_vector(0, n_units);
for (q in 1 : n_unit_nodes) {
  vector[n_units] x = centre + width * unit_nodes[q];
  vector[n_units] damped = x * (1 - rho);
  vector[n_units] of_first = unit_log_likelihood(magnitude_family, one_event, first_total,
                                                 first_log, first_further, x, log_spread);
  vector[n_units] of_later = unit_log_likelihood(magnitude_family, later_events, later_total,
                                                 later_log, later_further, damped, log_spread);
  vector[n_units] height = of_first + of_later - 0.5 * square(x - location) ./ variance
                           + (0.5 * square(unit_nodes[q]) + log(unit_weights[q]));
  if (q == 1) {
    central = height;
  }
  mass += exp(height - central);
}
target += sum(central + log(mass));
