title: Lexical decision
description: >-
  People judged letter strings as words or non-words, in blocks of mostly words or mostly
  non-words. The model and its priors are those of the PMwG tutorial.
model: sdt
data:
  trials: {dataset: lexical_decision, table: trials}
  stimulus: {column: stim, noise: nw}
  response: {column: resp, signal: W}
factors:
  stim: [nw, hf, lf, vlf]
  condition: [w, nw]
sensitivity:
  formula: 0 + stim + (0 + stim | subject)
criterion:
  formula: 0 + condition + (0 + condition | subject)
  origin: noise
priors: tutorial
sampler: [stan, pmwg]
