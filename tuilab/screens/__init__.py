"""The screens of the lab. They lay out and forward keys; what they show is worked out in `tuilab.lab`."""
