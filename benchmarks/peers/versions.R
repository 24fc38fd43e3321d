packages <- c("brms", "lme4", "MASS", "actuar")
found <- c(
  R = format(getRversion()),
  JAGS = format(suppressMessages(rjags::jags.version())),
  sapply(packages, function(name) format(packageVersion(name)))
)
cat(paste(names(found), found, collapse = ", "))
