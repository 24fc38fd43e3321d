// Hierarchical yes/no signal detection on cell counts: P("signal") = Phi(d - C).
functions {
  #include functions/covariance.stanfunctions
  #include functions/probit.stanfunctions
}
data {
  #include hierarchy/data.stan
  int<lower=1> n_cells;  // the design cells and responses that occurred
  array[n_cells] int sensitivity_row;
  array[n_cells] int criterion_row;
  vector<lower=-1, upper=1>[n_cells] direction;  // 1 for a "signal" response, otherwise -1
  vector<lower=0>[n_cells] trials;
}
parameters {
  #include hierarchy/parameters.stan
}
transformed parameters {
  #include hierarchy/transformed_parameters.stan
}
model {
  #include hierarchy/model.stan
  target += weighted_log_phi(direction .* (predictor[sensitivity_row] - predictor[criterion_row]),
                             trials);
}
