source(file.path(dirname(sub("--file=", "", grep("--file=", commandArgs(), value = TRUE))), "brms.R"))

# The unequal-variance rating model as a cumulative probit: disc is 1 / sigma. A group's intercept
# moves all thresholds together, so it is minus our criterion's effect.
data$old <- as.numeric(data$status == "studied")
data$rating <- data$rating + 1
model <- bf(
  rating ~ old + (1 + old | p | participant) + (1 + old | word),
  disc ~ 0 + old + (0 + old | p | participant)
)
priors <- prior(normal(1, 2.5), class = b) + prior(normal(0, 0.5), class = b, dpar = disc) +
  prior(normal(0, 1), class = sd) + prior(normal(0, 0.5), class = sd, dpar = disc) +
  prior(lkj(2), class = cor)
write_brms(model, data, family = cumulative("probit"), prior = priors)
