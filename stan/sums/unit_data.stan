// The units that have events. With no unit effect, those that are alike may be merged into one.
int<lower=1, upper=3> magnitude_family;  // gamma, lognormal, inverse Gaussian
int<lower=0> n_units;
vector<lower=1>[n_units] unit_events;
int<lower=0> n_spreads;
array[n_spreads] int spread_row;
array[n_units] int unit_spread;
vector<lower=0>[n_spreads] spread_events;
int<lower=0> n_unit_sds;  // 0 with no unit effect
array[n_unit_sds] int unit_sd_row;
array[n_unit_sds > 0 ? n_units : 0] int unit_sd;
int<lower=0> dependence_row;  // 0 with no kappa
array[dependence_row > 0 ? n_units : 0] int unit_cell;
vector[dependence_row > 0 ? n_units : 0] log_events;  // of one unit, where several are merged
array[2] int unit_degrees;
matrix[unit_degrees[1], unit_degrees[2]] unit_correction;
real<lower=0> unit_limit;
int<lower=0> n_unit_nodes;
row_vector[n_unit_nodes] unit_nodes;
vector[n_unit_nodes] unit_weights;
