"""K-ary tree hashing over fuzzy terms: the shipped classifier."""
