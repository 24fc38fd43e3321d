# Shared by the brms peers, which are called with a data file and an output folder.
suppressMessages(library(brms))
arguments <- commandArgs(trailingOnly = TRUE)
data <- read.csv(arguments[1])

write_brms <- function(formula, data, ...) {
  writeLines(stancode(formula, data, ..., normalize = FALSE), file.path(arguments[2], "model.stan"))
  # Arrays keep their brackets, and scalars lose them.
  values <- lapply(unclass(standata(formula, data, ...)), function(value) {
    if (is.null(dim(value)) && length(value) == 1) jsonlite::unbox(value) else unname(value)
  })
  jsonlite::write_json(values, file.path(arguments[2], "data.json"), digits = NA)
}
