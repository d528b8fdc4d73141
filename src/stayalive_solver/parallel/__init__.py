"""Hands tasks to threads, processes or a Dask cluster."""
