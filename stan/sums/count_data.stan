// Units that share a row of the design are one cell.
int<lower=0, upper=4> count_family;  // none, Poisson, negative binomial, Poisson-lognormal, COM
int<lower=0, upper=1> truncated;
int<lower=0> n_cells;
array[n_cells] int cell_row;
vector<lower=0>[n_cells] cell_units;
vector<lower=0>[n_cells] cell_events;
int count_dispersion_row;
int<lower=0> n_sizes;  // the histogram of counts
vector<lower=0>[n_sizes] size_count;
vector<lower=0>[n_sizes] size_units;
// Poisson-lognormal: the distinct pairs of cell and count. Under truncation each cell's zero
// comes first, with no units.
int<lower=0> n_pairs;
array[n_pairs] int pair_cell;
vector<lower=0>[n_pairs] pair_count;
vector<lower=0>[n_pairs] pair_units;
array[2] int count_degrees;
matrix[count_degrees[1], count_degrees[2]] count_correction;
real<lower=0> count_limit;
int<lower=0> n_count_nodes;
row_vector[n_count_nodes] count_nodes;
vector[n_count_nodes] count_weights;

int<lower=0> count_lag_row;  // 0 with no autocorrelation
array[count_lag_row > 0 ? n_cells : 0] int previous_row;
vector[count_lag_row > 0 ? n_cells : 0] previous_log_count;  // log(1 + n)
vector[count_lag_row > 0 ? n_cells : 0] has_previous;

int<lower=0> n_hurdles;
array[n_hurdles] int hurdle_row;
vector<lower=0>[n_hurdles] hurdle_units;
vector<lower=0>[n_hurdles] hurdle_passed;
