title: Property claims of local governments
description: Claims on Wisconsin's Local Government Property Insurance Fund, 2006 to 2010.
model: sums
data:
  events: {dataset: property_claims, table: events}
  units: {dataset: property_claims, table: units}
  unit: [holder, year]
  magnitude: claim
  measure: dollars
  exclude:
    - {unmatched: true}
factors:
  entity: [village, city, county, misc, school, town]
frequency:
  formula: entity + log(coverage) + log(deductible) + (1 | holder)
magnitude:
  formula: entity + log(coverage) + log(deductible) + (1 | holder)
  family: lognormal
contrasts:
  coverage doubled:
    of: {coverage: 20000000}
    against: {coverage: 10000000}
  deductible doubled:
    of: {deductible: 2000}
    against: {deductible: 1000}
