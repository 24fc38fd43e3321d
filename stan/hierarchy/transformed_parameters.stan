vector[n_global] global;
vector[n_effects] effects = rep_vector(0, n_effects);
real log_prior;  // of the global parameters
real log_hierarchy = 0;  // the group effects' density, and the Jacobians of the coordinates
{
  vector[n_global] deviation = global_root * standard_global;
  if (n_warped > 0) {
    // A scale grows linearly above its centre, which removes the wall that exp() builds there.
    vector[n_warped] stretched = 2 * log2() * deviation[warped];
    vector[n_warped] bent = log(log1p_exp(stretched) / log2());
    log_hierarchy -= sum(log1p_exp(-stretched) + bent);
    deviation[warped] = bent;
  }
  global = global_centre + deviation;
  log_prior = normal_lpdf(prior_map * global[1 : n_coefficients] | prior_location, prior_scale);

  if (n_blocks > 0) {
    vector[n_effects] current_pull = pull - pull_slope * deviation[1 : n_coefficients];
    vector[sum(block_terms)] gain = exp(information_slope * deviation[1 : n_coefficients]);
    int term_at = 0;
    int correlation_at = n_global - n_correlations;
    int effect_at = 0;
    int information_at = 0;
    for (b in 1 : n_blocks) {
      int J = block_levels[b];
      int K = block_terms[b];
      int pairs = (K * (K - 1)) %/% 2;
      array[K] real log_sd;
      array[pairs] real angles;
      array[K] real block_gain;
      for (k in 1 : K) {
        log_sd[k] = element(global, n_coefficients + term_at + k);
        block_gain[k] = element(gain, term_at + k);
      }
      for (k in 1 : pairs) {
        angles[k] = element(global, correlation_at + k);
      }
      matrix[K, K] root = diag_pre_multiply(exp(to_vector(log_sd)), correlation_root(angles, K));
      matrix[K, K] prior_precision = chol2inv(root);
      real log_determinant = sum(log(diagonal(root)));
      if (huang_wand) {
        log_prior += huang_wand_log_prior(log_sd, angles, log_determinant,
                                          diagonal(prior_precision));
      } else {
        log_prior += half_normal_lkj_log_prior(log_sd, angles,
                                               segment(sd_prior_scale, term_at + 1, K), lkj_shape);
      }

      vector[J * K] block_pull = segment(current_pull, effect_at + 1, J * K);
      if (b > 1 && cross_size > 0) {
        block_pull -= segment(csr_matrix_times_vector(n_effects, n_effects, cross_values,
                                                      cross_columns, cross_starts, effects),
                              effect_at + 1, J * K);
      }
      #include hierarchy/standardise_block.stan

      term_at += K;
      correlation_at += pairs;
      effect_at += J * K;
    }
  }
}
