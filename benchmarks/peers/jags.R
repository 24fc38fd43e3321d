# Arguments: a JSON file that describes the job (see run_jags in samplers.py), and a seed.
# Building the graph is JAGS's compiling, and is not timed.
suppressMessages(library(rjags))
arguments <- commandArgs(trailingOnly = TRUE)
job <- jsonlite::read_json(arguments[1], simplifyVector = TRUE)
if (grepl("dscaled", job$model)) load.module("glm", quiet = TRUE)
inits <- c(job$inits, .RNG.name = "base::Mersenne-Twister", .RNG.seed = as.integer(arguments[2]))
model <- jags.model(textConnection(job$model), job$data, inits, n.adapt = 0, quiet = TRUE)
seconds <- sum(system.time({
  adapt(model, job$iterations / 5, end.adaptation = TRUE, progress.bar = "none")
  draws <- jags.samples(model, job$monitored, job$iterations * 4 / 5, progress.bar = "none")
})[1:2])
draws <- lapply(draws, function(values) t(matrix(values, ncol = job$iterations * 4 / 5)))
cat(jsonlite::toJSON(list(seconds = seconds, draws = draws), auto_unbox = TRUE, digits = 8))
