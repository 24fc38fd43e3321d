title: Gaze on advertisements
description: >-
  A replica of Aribarg, Pieters and Wedel's design and model: Poisson counts of fixations,
  exponential durations, and coefficients that vary by person.
model: sums
data:
  events: {dataset: advertisement_gaze, table: events}
  units: {dataset: advertisement_gaze, table: units}
  unit: [participant, advertisement, element]
  magnitude: duration
  measure: ms
factors:
  element: [pictorial, text, brand]
frequency:
  formula: element + log(surface) + (1 + element + log(surface) | participant)
  family: poisson
magnitude:
  formula: element + (1 + element | participant)
  family: exponential
  unit_effect: false
dependence: false
