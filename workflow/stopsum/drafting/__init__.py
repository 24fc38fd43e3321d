"""stopsum new: a first study file, guessed from the columns of the data."""
