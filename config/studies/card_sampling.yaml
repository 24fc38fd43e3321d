title: Sampling cards before a choice
description: >-
  A replica of a study in which people drew cards from two decks, in four rounds, until they were
  ready to choose one.
model: sums
data:
  events: {dataset: card_sampling, table: events}
  unit: [participant, round]
  magnitude: duration
  measure: ms
factors:
  prime: [control, strategic, reflective]
  frame: [loss, gain]
  deck: [variances, means]
frequency:
  formula: prime + aversion + avoidance + frame + deck + (1 | participant)
magnitude:
  formula: prime + aversion + avoidance + frame + deck + (1 | participant)
