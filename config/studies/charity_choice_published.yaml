title: Choosing a charity, with the published models
description: >-
  A replica of a study in which people inspected facts about similar or dissimilar charities.
model: sums
data:
  events: {dataset: charity_choice, table: events}
  unit: participant
  magnitude: duration
  measure: ms
factors:
  similarity: [low, high]
frequency:
  formula: similarity
magnitude:
  formula: similarity
  family: [lognormal, gamma]
variant: [joint, published]
