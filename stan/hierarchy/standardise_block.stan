// effect = inv(H + Q) pull + chol(H + Q)^-T standard, for all of a block's levels at once:
// each entry of the small matrices is a vector over levels.
array[K, K] vector[J] factor;
array[K] vector[J] solved;
for (i in 1 : K) {
  for (j in 1 : i) {
    vector[J] entry = segment(information, information_at + 1, J)
                      .* rep_vector(block_gain[i] * block_gain[j], J) + prior_precision[i, j];
    information_at += J;
    for (k in 1 : (j - 1)) {
      entry -= factor[i, k] .* factor[j, k];
    }
    if (j < i) {
      factor[i, j] = entry ./ factor[j, j];
    } else {
      factor[i, i] = sqrt(entry);
      log_hierarchy -= 0.5 * sum(log(entry));
    }
  }
  vector[J] forward = segment(block_pull, (i - 1) * J + 1, J) * square(block_gain[i]);
  for (k in 1 : (i - 1)) {
    forward -= factor[i, k] .* solved[k];
  }
  solved[i] = forward ./ factor[i, i];
}
for (step in 1 : K) {
  int i = K + 1 - step;
  int start_at = effect_at + (i - 1) * J + 1;
  vector[J] backward = solved[i] + segment(standard_effects, start_at, J);
  for (k in (i + 1) : K) {
    backward -= factor[k, i] .* solved[k];
  }
  backward ./= factor[i, i];
  solved[i] = backward;
  effects[start_at : (start_at + J - 1)] = backward;
  log_hierarchy -= 0.5 * prior_precision[i, i] * dot_self(solved[i]);
  for (k in (i + 1) : K) {
    log_hierarchy -= prior_precision[k, i] * dot_product(solved[i], solved[k]);
  }
}
log_hierarchy -= J * log_determinant;
