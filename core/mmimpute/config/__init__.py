"""From the value of the `imputation` line to the settings of each run."""
