title: Planning a study of framing
description: >-
  How many people and trials does it take to see that a loss frame, which each person meets on half
  of their trials, draws 10% more fixations that last 4% longer?
model: sums
factors:
  frame: [gain, loss]
frequency:
  formula: frame + (1 | participant)
  family: negative_binomial
magnitude:
  formula: frame + (1 | participant)
power:
  people: [12, 24, 48]
  trials: [4, 8]
  within: frame
  parameters:
    frequency Intercept: log(20)
    frequency frame[loss]: log(1.10)
    frequency shape: 8
    frequency sd(Intercept | participant): 0.4
    magnitude Intercept: log(250)
    magnitude frame[loss]: log(1.04)
    magnitude shape: 4
    magnitude unit_sd: 0.1
    magnitude kappa: -0.2
    magnitude sd(Intercept | participant): 0.2
    groups cor(frequency Intercept, magnitude Intercept | participant): -0.3
