"""Counterfactuals, cells, statistics, lineages, seasons and boards."""
