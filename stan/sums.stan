// Randomly stopped sums on sufficient statistics: a gradient costs the units, never the events.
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
  array[n_units] int unit_row;
  vector<lower=0>[n_units] total;
  vector[n_units] total_log;
  vector[n_units] further;
  // Where only totals are known, total_log is n log(total), and these are the distinct pairs of
  // count and spread.
  int<lower=0> n_sums;
  vector<lower=1>[n_sums] sum_events;
  array[n_sums] int sum_spread;
  vector<lower=1>[n_sums] sum_units;
}
transformed data {
  #include sums/count_transformed_data.stan
  vector[n_units] log_total = log(total);
  int n_pieces = 1;
  array[1] real piece_slope = {1};
  array[1] vector[n_units] piece_events = {unit_events};
  array[1] vector[n_units] piece_total = {total};
  array[1] vector[n_units] piece_log = {total_log};
  array[1] vector[n_units] piece_further = {further};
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
    if (n_sums > 0) {
      // Trades the gamma events' normaliser for that of their sum.
      target += dot_product(spread_events, lgamma(precisions))
                - dot_product(sum_units, lgamma(sum_events .* precisions[sum_spread]));
    }
  }
}
