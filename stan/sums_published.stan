// Smithson and Shou's (2014) GG and LN models as printed, in which the totals are scored as well
// as the events. Each unit's Poisson rate is sampled and its log mean is integrated out.
functions {
  #include functions/indexing.stanfunctions
  #include functions/covariance.stanfunctions
  #include functions/mixing.stanfunctions
}
data {
  #include hierarchy/data.stan
  #include sums/unit_data.stan
  array[n_units] int rate_row;
  array[n_units] int unit_row;
  int count_dispersion_row;
  int<lower=0> total_sd_row;  // LN only
  int<lower=0, upper=1> three_level;
  vector<lower=0>[n_units] total;
  vector[n_units] total_log;
  vector[n_units] further;
}
transformed data {
  vector[n_units] log_total = log(total);
  vector[n_units] observed = total_log ./ unit_events;  // the unit's own estimate of its log mean
  if (magnitude_family == 1) {
    observed = log_total - log(unit_events);
  }
  real within_squares = sum(further - square(total_log) ./ unit_events);
}
parameters {
  #include hierarchy/parameters.stan
}
transformed parameters {
  #include hierarchy/transformed_parameters.stan
}
model {
  #include hierarchy/model.stan
  vector[n_units] log_mean = predictor[rate_row];
  vector[n_units] location = predictor[unit_row];
  real q = inv_square(0.01 + exp(element(predictor, count_dispersion_row)));
  real precision = exp(-2 * element(predictor, spread_row[1]));
  real variance = exp(2 * element(predictor, unit_sd_row[1]));
  real total_variance = magnitude_family == 2 ? exp(2 * element(predictor, total_sd_row)) : 0;

  // The unit's log mean given its events: exact for LN, and only a guide for GG.
  vector[n_units] evidence = unit_events .* rep_vector(precision, n_units);
  vector[n_units] unsure = 1 ./ (evidence + 1 / variance);
  vector[n_units] log_size = unsure .* (evidence .* observed + location / variance);

  // The log rate is standardised by what the count and the total say about it.
  vector[n_units] by_count = unit_events + rep_vector(q, n_units);
  vector[n_units] by_total = 1 ./ (unsure + total_variance);
  if (magnitude_family == 1) {
    by_total = 1 ./ (unsure + 1 ./ evidence);
  } else if (three_level) {
    by_total = rep_vector(0, n_units);
  }
  vector[n_units] curvature = by_count + by_total;
  vector[n_units] log_rate = (by_count .* log(by_count ./ (1 + q * exp(-log_mean)))
                              + by_total .* (log_total - log_size)) ./ curvature
                             + standard_latent ./ sqrt(curvature);
  vector[n_units] rate = exp(log_rate);
  target += -0.5 * sum(log(curvature));
  target += n_units * (q * log(q) - lgamma(q))
            + q * sum(log_rate - log_mean - exp(log_rate - log_mean));
  target += dot_product(unit_events, log_rate) - sum(rate);

  if (magnitude_family == 1) {
    vector[n_units] total_shape = rate * precision;
    vector[n_units] shape = evidence + total_shape;
    vector[n_units] away = (log(2 * precision) - location) + log_total;
    vector[n_units] variances = rep_vector(variance, n_units);
    vector[n_units] log_variances = rep_vector(log(variance), n_units);
    vector[n_units] mixed = log_normal_mixture(shape, away, variances, log_variances,
                                               unit_correction, unit_limit, unit_nodes,
                                               unit_weights);
    target += precision * (sum(total_log) - dot_product(unit_events, log_total))
              - sum(unit_events) * lgamma(precision) - sum(lgamma(total_shape))
              - log2() * sum(shape) + sum(mixed);
  } else {
    vector[n_units] mean_variance = variance + 1 ./ evidence;
    target += 0.5 * ((sum(unit_events) - n_units) * log(precision) - precision * within_squares
                     - sum(log(mean_variance) + square(observed - location) ./ mean_variance));
    if (three_level) {
      target += normal_lpdf(log_total | log_mean + location, sqrt(total_variance));
    } else {
      target += 0.5 * sum(log(by_total) - by_total .* square(log_total - log_size - log_rate));
    }
  }
}
