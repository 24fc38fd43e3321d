target += log_prior + log_hierarchy;
vector[n_coefficients + n_effects] columns = rep_vector(0, n_coefficients + n_effects);
columns[1 : n_coefficients] = global[1 : n_coefficients];
if (n_effects > 0) {
  columns[(n_coefficients + 1) : ] = effects;
}
vector[n_rows] predictor = design_offset
  + csr_matrix_times_vector(n_rows, n_coefficients + n_effects, design_values, design_columns,
                            design_starts, columns);
