"""Stories in controlled English that are simulated as they are told, so that each knows its own answer."""
