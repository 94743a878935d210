"""The link classifier: two small neural networks that score the joint model's link candidates."""
