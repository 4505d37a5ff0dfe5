"""Training the picture methods: a module for each, whose `fit` gives the arrays that its model runs on."""
