// The units that have events.
int<lower=1, upper=3> magnitude_family;  // gamma, lognormal, inverse Gaussian
int<lower=0> n_units;
vector<lower=1>[n_units] unit_events;
int<lower=0> n_spreads;
array[n_spreads] int spread_row;
array[n_units] int unit_spread;
int<lower=0> n_unit_sds;  // 0 with no unit effect
array[n_unit_sds] int unit_sd_row;
array[n_unit_sds > 0 ? n_units : 0] int unit_sd;
int<lower=0> dependence_row;  // 0 with no kappa
array[dependence_row > 0 ? n_units : 0] int unit_cell;
int<lower=0> n_unit_nodes;
row_vector[n_unit_nodes] unit_nodes;
vector[n_unit_nodes] unit_weights;
