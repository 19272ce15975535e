"""The data set in memory, as it was given and as the methods see it."""
