"""Earlier states of a knowledge base."""
