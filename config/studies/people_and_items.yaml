title: People and words in recognition
description: >-
  Everyone rated the same 480 words from 0 (sure new) to 5 (sure studied), having studied half of
  them. Both people and words differ in sensitivity and in criterion.
model: sdt
data:
  trials: {dataset: people_and_items, table: trials}
  participant: participant
  stimulus: {column: status, noise: new}
  response: {column: rating, scale: [0, 1, 2, 3, 4, 5]}
sensitivity:
  formula: 1 + (1 | participant) + (1 | word)
criterion:
  formula: 1 + (1 | participant) + (1 | word)
variance: unequal
