"""Each figure is a function that draws one result on a plot."""
