title: Confidence in recognition
description: People rated old and new items from 1 (sure new) to 6 (sure old).
model: sdt
data:
  trials: {dataset: koen_ratings, table: counts}
  count: n
  stimulus: {column: item, noise: new}
  response: {column: rating, scale: [1, 2, 3, 4, 5, 6]}
sensitivity:
  formula: 1 + (1 | participant)
criterion:
  formula: 1 + (1 | participant)
variance: unequal
