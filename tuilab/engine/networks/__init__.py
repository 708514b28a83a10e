"""The parts of RBF networks and of the sigmoid network."""
