# Arguments: the mean count, the 99.5% quantile and the mean beyond it.
# Finds the coarsest grid on which the recursion has both to 0.1%, and times that grid alone.
suppressPackageStartupMessages(library(actuar))
given <- as.numeric(commandArgs(TRUE))
rate <- given[1]
# The recursion cannot start at a large mean, so its manual halves the mean and convolves.
halvings <- max(0, ceiling(log2(rate / 700)))
solve_at <- function(step) {
  severity <- discretize(pgamma(x, 2, scale = 500), 0, 14000, step, method = "unbiased",
                         lev = levgamma(x, 2, scale = 500))
  total <- aggregateDist("recursive", model.freq = "poisson", model.sev = severity,
                         lambda = rate / 2^halvings, convolve = halvings, x.scale = step,
                         maxit = 1e5, tol = 1e-7)
  unname(c(VaR(total, 0.995), CTE(total, 0.995)))
}
# A quantile is a grid point, so a step of over 0.2% of it is accurate only by luck.
step <- 14000 / ceiling(14000 / min(2e-3 * given[2], 1000))
while (max(abs(solve_at(step) / given[2:3] - 1)) > 1e-3) step <- step / 2
repeats <- 0
start <- proc.time()
while ((seconds <- sum((proc.time() - start)[1:2])) < given[4]) {
  found <- solve_at(step)
  repeats <- repeats + 1
}
cat(jsonlite::toJSON(list(rate = repeats / seconds, step = step, found = found),
                     auto_unbox = TRUE, digits = NA))
