"""What every subject's algorithms share: the corpus, the hierarchy, arrays, graphs and workers."""
