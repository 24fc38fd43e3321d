title: Gaze on a portal page, with the published models
description: >-
  A replica of a study in which one title on a web page was coloured, on the left or on the right.
model: sums
data:
  events: {dataset: portal_gaze, table: events}
  unit: participant
  magnitude: duration
  measure: ms
factors:
  condition: [control, left, right]
frequency:
  formula: condition
magnitude:
  formula: condition
  family: [lognormal, gamma]
variant: [joint, published]
