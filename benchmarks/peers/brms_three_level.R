source(file.path(dirname(sub("--file=", "", grep("--file=", commandArgs(), value = TRUE))), "brms.R"))

data$prime <- factor(data$prime, c("control", "strategic", "reflective"))
data$frame <- factor(data$frame, c("loss", "gain"))
data$deck <- factor(data$deck, c("variances", "means"))
data$unit <- paste(data$participant, data$round)
data$n <- ave(data$duration, data$unit, FUN = length)
data$first <- !duplicated(data$unit)

counts <- bf(
  n | subset(first) ~ prime + aversion + avoidance + frame + deck + (1 | p | participant),
  family = negbinomial()
)
durations <- bf(
  duration ~ prime + aversion + avoidance + frame + deck + (1 | p | participant) + (1 | unit),
  family = Gamma("log")
)
priors <- prior(normal(0, 1.5), resp = n) + prior(normal(0, 1.5), resp = duration) +
  prior(normal(0, 1), class = sd, resp = n) + prior(normal(0, 1), class = sd, resp = duration) +
  prior(lkj(2), class = cor)
write_brms(counts + durations + set_rescor(FALSE), data, prior = priors)
