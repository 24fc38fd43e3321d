// Every linear predictor of a model is a run of rows in one sparse design matrix, whose columns
// are the coefficients and then the group effects (by block, then term, then level).
int<lower=1> n_coefficients;
int<lower=0> n_blocks;
array[n_blocks] int<lower=1> block_levels;
array[n_blocks] int<lower=1> block_terms;
int<lower=0> n_effects;
int<lower=0> n_correlations;
int<lower=0> n_latent;  // further standard variates, for the program's own use

int<lower=1> n_rows;
int<lower=0> design_size;
vector[design_size] design_values;
array[design_size] int design_columns;
array[n_rows + 1] int design_starts;
vector[n_rows] design_offset;

matrix[n_coefficients, n_coefficients] prior_map;
vector[n_coefficients] prior_location;
vector<lower=0>[n_coefficients] prior_scale;
vector<lower=0>[sum(block_terms)] sd_prior_scale;
real<lower=0> lkj_shape;
int<lower=0, upper=1> huang_wand;

// The rest only sets the coordinates that the sampler moves in. Any values give the same posterior.
int<lower=1> n_global;  // coefficients, log SDs and unconstrained correlations
vector[n_global] global_centre;
matrix[n_global, n_global] global_root;
int<lower=0> n_warped;
array[n_warped] int warped;

int<lower=0> information_size;
vector[information_size] information;  // each level's precision from the data, lower triangle
matrix[sum(block_terms), n_coefficients] information_slope;
vector[n_effects] pull;  // that precision times the effect that the data suggest
matrix[n_effects, n_coefficients] pull_slope;
int<lower=0> cross_size;  // how the pull on a block falls with the effects of earlier blocks
vector[cross_size] cross_values;
array[cross_size] int cross_columns;
array[n_effects + 1] int cross_starts;
