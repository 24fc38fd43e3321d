title: Reading by children and adults
description: >-
  Each person read one passage while their fixations were recorded. The age groups are observed,
  not assigned, and the data's authors selected the trials.
model: sums
data:
  events: {dataset: reading, table: events}
  unit: participant
  magnitude: duration
  measure: ms
factors:
  age: [adult, child]
frequency:
  formula: age
magnitude:
  formula: age
  family: [gamma, lognormal]
