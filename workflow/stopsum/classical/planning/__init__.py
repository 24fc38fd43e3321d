"""Power for a next study, from stated effects or from a pilot's fit."""
