title: Repeat purchases at CDNOW
description: >-
  What customers of an online music shop spent from their first purchase, in early 1997, to the
  end of that September, by the number of CDs in that first purchase.
model: sums
data:
  events: {dataset: cdnow, table: events}
  units: {dataset: cdnow, table: units}
  unit: customer
  magnitude: dollars
  exposure: years
  measure: dollars
frequency:
  formula: log(first_cds)
magnitude:
  formula: log(first_cds)
