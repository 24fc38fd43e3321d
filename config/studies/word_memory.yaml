title: Memory for words
description: People studied words shallowly or deeply, and then told them from new words.
model: sdt
data:
  trials: {dataset: word_memory, table: trials}
  stimulus: {column: word, noise: new}
  response: {column: said, signal: old}
factors:
  encoding: [shallow, deep]
sensitivity:
  formula: encoding + (1 + encoding | participant)
criterion:
  formula: 1 + (1 | participant)
