"""Speed and memory: against the peer, at scale, and on a Dask cluster."""
