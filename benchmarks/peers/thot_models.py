"""Thot's classic models in both directions with grow-diag-final-and. Runs in the peers' environment.

    python thot_models.py MODEL CORPUS.tsv > LINKS.txt

The iteration counts are Thot's defaults: five of each earlier model and four of the last.
"""

import sys
from pathlib import Path

import thot.alignment as thot

TRAINING_SEQUENCES = {
    "fast_align": [thot.FastAlignModel],
    "ibm1": [thot.Ibm1AlignmentModel],
    "ibm2": [thot.Ibm1AlignmentModel, thot.Ibm2AlignmentModel],
    "hmm": [thot.Ibm1AlignmentModel, thot.HmmAlignmentModel],
    "ibm3": [thot.Ibm1AlignmentModel, thot.Ibm2AlignmentModel, thot.Ibm3AlignmentModel],
    "ibm3-from-hmm": [thot.Ibm1AlignmentModel, thot.HmmAlignmentModel, thot.Ibm3AlignmentModel],
}


def train_model_sequence(
    model_classes: list[type], sources: list[list[str]], targets: list[list[str]]
) -> thot.AlignmentModel:
    models = [model_classes[0]()]
    for model_class in model_classes[1:]:
        models.append(model_class(models[-1]))
    for source, target in zip(sources, targets, strict=True):
        models[-1].add_sentence_pair(source, target)
    for model in models:
        model.start_training()
        for _ in range(4 if model is models[-1] else 5):
            model.train()
        model.end_training()
    return models[-1]


def main(name: str, corpus: str) -> None:
    with Path(corpus).open(encoding="utf-8", newline="\n") as file:
        rows = [line.lower().split("\t") for line in file]
    sources, targets = ([row[column].split() for row in rows] for column in (0, 1))
    aligner = thot.SymmetrizedAligner(
        train_model_sequence(TRAINING_SEQUENCES[name], sources, targets),
        train_model_sequence(TRAINING_SEQUENCES[name], targets, sources),
    )
    aligner.heuristic = thot.SymmetrizationHeuristic.GROW_DIAG_FINAL_AND
    for _, matrix in aligner.get_best_alignments(sources, targets):
        print(" ".join(f"{i}-{j}" for i, j in zip(*matrix.to_numpy().nonzero(), strict=True)))


if __name__ == "__main__":
    main(*sys.argv[1:])
