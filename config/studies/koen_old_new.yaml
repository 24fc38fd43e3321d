title: Koen's ratings as old/new answers
description: A rating above 3, on a scale from 1 (sure new) to 6 (sure old), counts as "old".
model: sdt
data:
  trials: {dataset: koen_ratings, table: counts}
  count: n
  stimulus: {column: item, noise: new}
  response: {column: rating, signal: [4, 5, 6], noise: [1, 2, 3]}
sensitivity:
  formula: 1 + (1 | participant)
criterion:
  formula: 1 + (1 | participant)
