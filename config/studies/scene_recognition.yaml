title: Gaze during scene recognition
description: >-
  People viewed old scenes and lures for a fixed time, so more fixations mean shorter ones.
model: sums
data:
  events: {dataset: scene_recognition, table: events}
  units: {dataset: scene_recognition, table: units}
  unit: [participant, trial]
  magnitude: duration
  measure: ms
  exclude:
    - {column: duration, at_most: 0}
factors:
  probe: [lure, old]
frequency:
  formula: probe + (1 | participant)
magnitude:
  formula: probe + (1 | participant)
