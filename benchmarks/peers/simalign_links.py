"""SimAlign on a file of `tokens TAB tokens`, in the peers' environment: `python simalign_links.py MODEL LAYER FILE`."""

import sys
from pathlib import Path

from simalign import SentenceAligner

model, layer, corpus_path = sys.argv[1:]
aligner = SentenceAligner(model=model, layer=int(layer), matching_methods="a")
for line in Path(corpus_path).read_text(encoding="utf-8").splitlines():
    source, target = (side.split(" ") for side in line.split("\t")[:2])
    print(" ".join(f"{i}-{j}" for i, j in aligner.get_word_aligns(source, target)["inter"]))
