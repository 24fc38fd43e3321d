title: Old/new recognition
description: People said of each of 100 items whether they had seen it before.
model: sdt
data:
  trials: {dataset: old_new_recognition, table: trials}
  stimulus: {column: item, noise: new}
  response: {column: said, signal: old}
sensitivity:
  formula: 1 + (1 | participant)
criterion:
  formula: 1 + (1 | participant)
