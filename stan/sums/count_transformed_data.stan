real log_factorials = n_sizes > 0 ? dot_product(size_units, lgamma(size_count + 1)) : 0;
real all_events = sum(cell_events);
vector[2000] log_factorial = lgamma(linspaced_vector(2000, 1, 2000));
