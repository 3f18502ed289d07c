# The chart's defaults, unchanged.
