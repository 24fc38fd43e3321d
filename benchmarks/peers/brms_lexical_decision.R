source(file.path(dirname(sub("--file=", "", grep("--file=", commandArgs(), value = TRUE))), "brms.R"))

model <- bf(yes | trials(trials) ~ 0 + hf + lf + vlf + w + nw + (0 + hf + lf + vlf + w + nw | subject))
priors <- prior(normal(0, 1)) + prior(normal(0, 1), class = sd) + prior(lkj(2), class = cor)
write_brms(model, data, family = binomial("probit"), prior = priors)
