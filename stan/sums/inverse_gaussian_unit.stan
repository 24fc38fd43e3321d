// Adaptive Gauss-Hermite quadrature over the unit's log mean x, whose likelihood is
// n x / 2 - above exp(-x) - below exp(x).
vector[n_units] half = 0.5 * unit_events;
vector[n_units] above = 0.5 * precision .* total;
vector[n_units] below = 0.5 * precision .* further;
vector[n_units] curvature = sqrt(square(half) + 4 * above .* below);
vector[n_units] x = (curvature .* log((half + curvature) ./ (2 * below)) + location ./ variance)
                    ./ (curvature + 1 ./ variance);
vector[n_units] rising;
vector[n_units] falling;
for (newton in 0 : 4) {
  if (newton > 0) {
    x += (half + falling - rising - (x - location) ./ variance) ./ curvature;
  }
  falling = above .* exp(-x);
  rising = below .* exp(x);
  curvature = falling + rising + 1 ./ variance;
}
matrix[n_units, n_unit_nodes] step = (1 ./ sqrt(curvature)) * unit_nodes;
matrix[n_units, n_unit_nodes] growth = exp(step);
matrix[n_units, n_unit_nodes] change
  = diag_pre_multiply(half - (x - location) ./ variance, step)
    + diag_pre_multiply(falling, 1 - 1 ./ growth) + diag_pre_multiply(rising, 1 - growth)
    + (1 - 1 ./ (curvature .* variance)) * (0.5 * square(unit_nodes));
target += dot_product(unit_events, 0.5 * x - log_spread[unit_spread] + precision)
          + sum(log(exp(change) * unit_weights) - falling - rising
                - 0.5 * (total_log + square(x - location) ./ variance
                         + log(curvature .* variance)));
