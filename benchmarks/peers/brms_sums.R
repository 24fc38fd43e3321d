# Further argument: R code that sets `model`, `priors` and their `centres` (see sums_peers.py).
source(file.path(dirname(sub("--file=", "", grep("--file=", commandArgs(), value = TRUE))), "brms.R"))
eval(parse(text = arguments[3]))
write_brms(model + set_rescor(FALSE), data, prior = priors, stanvars = centres)
