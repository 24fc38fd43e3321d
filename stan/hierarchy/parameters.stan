vector[n_global] standard_global;
vector[n_effects] standard_effects;
vector[n_latent] standard_latent;
