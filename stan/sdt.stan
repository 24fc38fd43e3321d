// Hierarchical signal detection on cell counts. Evidence is normal(0, 1) for noise and
// normal(d, sigma) for a signal, and an answer says between which thresholds it fell. One
// threshold is the criterion C, and positive gaps lead from it to the others.
functions {
  #include functions/indexing.stanfunctions
  #include functions/covariance.stanfunctions
  #include functions/probit.stanfunctions
}
data {
  #include hierarchy/data.stan

  // A band is an answer's stretch of the evidence axis, for one sigma and one set of gaps.
  // Yes/no answers with equal variance need none.
  int<lower=0> n_bands;
  int<lower=0> n_gaps;
  array[n_bands] int log_sigma_row;
  array[n_gaps, n_bands] int log_gap_row;
  array[n_gaps] vector[n_bands] shift_weight;  // from C to the band's middle, or to its one edge
  array[n_gaps] vector[n_bands] half_weight;  // half of its width

  // The design cells and answers that occurred: first those at either end of the scale.
  int<lower=0> n_ends;
  array[n_ends] int end_sensitivity_row;
  array[n_ends] int end_criterion_row;
  array[n_ends] int end_band;
  vector<lower=-1, upper=1>[n_ends] direction;  // 1 at the "signal" end, otherwise -1
  vector<lower=0>[n_ends] end_trials;

  int<lower=0> n_inners;
  array[n_inners] int inner_sensitivity_row;
  array[n_inners] int inner_criterion_row;
  array[n_inners] int inner_band;
  vector<lower=0>[n_inners] inner_trials;
}
parameters {
  #include hierarchy/parameters.stan
}
transformed parameters {
  #include hierarchy/transformed_parameters.stan
}
model {
  #include hierarchy/model.stan
  vector[n_ends] end_evidence = predictor[end_sensitivity_row] - predictor[end_criterion_row];
  if (n_bands > 0) {
    vector[n_bands] inverse_sigma = exp(-predictor[log_sigma_row]);
    vector[n_bands] band_shift = rep_vector(0, n_bands);
    vector[n_bands] band_half = rep_vector(0, n_bands);
    for (g in 1 : n_gaps) {
      array[n_bands] int gap_rows = log_gap_row[g];
      vector[n_bands] gap = exp(predictor[gap_rows]);
      band_shift += shift_weight[g] .* gap;
      band_half += half_weight[g] .* gap;
    }
    end_evidence = (end_evidence - band_shift[end_band]) .* inverse_sigma[end_band];
    if (n_inners > 0) {
      vector[n_bands] band_scale = inverse_sigma * (1 / sqrt2());
      vector[n_bands] scaled_half = band_half .* band_scale;
      vector[n_inners] inner_middle = (predictor[inner_sensitivity_row]
                                       - predictor[inner_criterion_row] - band_shift[inner_band])
                                      .* band_scale[inner_band];
      vector[n_inners] inner_half = scaled_half[inner_band];
      target += weighted_log_phi_between(inner_middle, inner_half, inner_trials);
    }
  }
  // Named, because stanc inlines a function and would compute an argument at each use.
  vector[n_ends] signed_evidence = direction .* end_evidence;
  target += weighted_log_phi(signed_evidence, end_trials);
}
