"""A call's limits, clock, threads and memory."""
