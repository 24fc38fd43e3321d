// Integrates over the unit's effect e ~ normal(0, variance): exactly for the lognormal, and
// otherwise around the mode, by a corrected Laplace step or by Gauss-Hermite quadrature.
vector[n_unit_sds] inverse_variances = 1 ./ variances;
vector[n_units] of_prior = picked(inverse_variances, unit_sd);
vector[n_units] sharpness = evidence + of_prior;
if (magnitude_family == 2) {
  target += 0.5 * dot_product(linear, linear ./ sharpness);
} else {
  // From each piece's own mean, shrunk as if the logs were normal. A piece may have no event.
  vector[n_units] e = rep_vector(0, n_units);
  for (p in 1 : n_pieces) {
    e += (log((piece_total[p] + 1e-100) ./ (piece_events[p] + 1e-100)) - location * piece_slope[p])
         .* piece_events[p] * piece_slope[p];
  }
  e = e .* precision ./ sharpness;
  array[n_terms] vector[n_units] term;
  for (newton in 1 : 50) {
    vector[n_units] ascent = linear - of_prior .* e;
    sharpness = of_prior;
    for (t in 1 : n_terms) {
      term[t] = heft[t] .* exp(e * pace[t]);
      ascent -= term[t] * pace[t];
      sharpness += term[t] * square(pace[t]);
    }
    vector[n_units] move = ascent ./ sharpness;
    if (dot_self(move) < 1e-10 * n_units || newton == 50) {
      break;
    }
    e += move;
  }
  target += dot_product(e, linear - 0.5 * of_prior .* e);
  vector[n_units] third = rep_vector(0, n_units);
  vector[n_units] fourth = rep_vector(0, n_units);
  for (t in 1 : n_terms) {
    target += -sum(term[t]);
    third += term[t] * pace[t] ^ 3;
    fourth += term[t] * pace[t] ^ 4;
  }
  if (n_unit_nodes == 0) {
    target += sum((square(third) * (5.0 / 24) ./ sharpness - 0.125 * fourth) ./ square(sharpness));
  } else {
    vector[n_units] unit_width = 1 ./ sqrt(sharpness);
    vector[n_units] unit_mass = rep_vector(0, n_units);
    for (q in 1 : n_unit_nodes) {
      vector[n_units] beyond_normal = rep_vector(0, n_units);
      for (t in 1 : n_terms) {
        vector[n_units] stride = unit_width * (unit_nodes[q] * pace[t]);
        beyond_normal += term[t] .* (1 + stride + 0.5 * square(stride) - exp(stride));
      }
      unit_mass += exp(beyond_normal) * unit_weights[q];
    }
    target += sum(log(unit_mass));
  }
}
target += -0.5 * sum(log(sharpness ./ of_prior));
