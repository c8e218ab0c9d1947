"""The methods: for each, a chain of stages and a thin estimator."""
