"""What the lab holds and computes, with no widgets: the draft, the workers and what each screen shows."""
