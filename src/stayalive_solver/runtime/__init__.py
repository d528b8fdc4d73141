"""What long work runs on: the clock, the stop flag, threads, the memory budget and workers."""
