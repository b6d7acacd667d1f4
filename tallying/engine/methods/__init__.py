"""One module for each method. What several methods share lives beside this package, not in it."""
