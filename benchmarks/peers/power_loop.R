# Arguments: CSV files of units and of events, each with a column `run`.
# Times glm.nb, lmer and lm on every run. Drawing the data is not timed.
suppressPackageStartupMessages({library(MASS); library(lme4)})
files <- commandArgs(TRUE)
units <- split(read.csv(files[1]), ~run)
events <- split(read.csv(files[2]), ~run)
fit <- function(people, seen) {
  totals <- people[people$n > 0, ]
  totals$total <- rowsum(seen$magnitude, seen$person)[, 1]
  models <- list(
    glm.nb(n ~ group, people),
    suppressMessages(lmer(log(magnitude) ~ group + (1 | person), seen)),
    lm(log(total) ~ group, totals)
  )
  t(sapply(models, function(model) coef(summary(model))["group", 1:2]))
}
invisible(fit(units[[1]], events[[1]]))
seconds <- sum(system.time(found <- Map(fit, units, events))[1:2])
cat(jsonlite::toJSON(list(seconds = seconds, found = unname(found)), auto_unbox = TRUE, digits = NA))
