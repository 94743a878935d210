"""Recording changesets, and the interface through which each subject undoes and redoes them."""
