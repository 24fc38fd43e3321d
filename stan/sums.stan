// Randomly stopped sums on sufficient statistics: a gradient costs the units, never the events.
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
  array[n_units] int unit_row;
  vector<lower=0>[n_units] total;
  vector[n_units] total_log;
  vector[n_units] further;
  int<lower=0, upper=1> totals_only;
}
transformed data {
  #include sums/count_transformed_data.stan
  vector[n_units] log_total = log(total);
  vector[n_units] log_events = log(unit_events);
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
  if (n_units > 0) {
    vector[n_units] location = predictor[unit_row];
    #include sums/dependence.stan
    #include sums/unit_model.stan
    if (totals_only) {
      // Trades the gamma events' normaliser for that of their sum.
      vector[n_units] shapes = exp(-2 * log_spread)[unit_spread];
      target += dot_product(unit_events, lgamma(shapes)) - sum(lgamma(unit_events .* shapes))
                + dot_product(shapes, unit_events .* log_total - total_log);
    }
  }
}
