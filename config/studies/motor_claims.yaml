title: French motor claims
description: >-
  Third-party liability claims by the driver's age and the car's fuel. The tail is heavy, and a
  gamma with no unit effect keeps the mean, which is what a premium rests on.
model: sums
data:
  events: {dataset: motor_claims, table: events}
  units: {dataset: motor_claims, table: units}
  unit: policy
  magnitude: claim
  exposure: exposure
  measure: euros
factors:
  age: [18-22, 23-26, 27-42, 43-74, 75+]
  fuel: [diesel, regular]
frequency:
  formula: age + fuel
  family: poisson
magnitude:
  formula: age + fuel
  unit_effect: false
dependence: false
