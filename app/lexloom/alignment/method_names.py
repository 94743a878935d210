"""Names of the methods and symmetrization heuristics. A separate module, so that `--help` does not import NumPy."""

from typing import Literal

AlignmentMethod = Literal["auto", "joint", "hmm", "ibm1", "ibm2", "ibm3", "dice", "competitive", "dictionary", "hybrid"]
Symmetrization = Literal["grow-diag-final-and", "intersection", "union", "forward", "reverse"]
