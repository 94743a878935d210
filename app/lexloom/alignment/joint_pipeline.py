"""The methods `joint` and `auto`: train the joint model, then decode links from posteriors or classifier scores."""

from collections.abc import Callable
from functools import partial
from pathlib import Path

import numpy as np

from lexloom.alignment.corpus import Corpus
from lexloom.alignment.joint.training import JointModel, JointTrainer
from lexloom.alignment.link_classifier.classifier import (
    collect_model_statistics,
    drop_encoder_features,
    extract_candidate_features,
)
from lexloom.alignment.link_classifier.training import adapt_classifier, label_candidates
from lexloom.alignment.link_classifier.weight_storage import load_pretrained_classifier
from lexloom.alignment.link_decoding import ClassifierEnsemble, decode_from_posteriors, decode_with_classifiers
from lexloom.alignment.links import Alignment, GoldLinks
from lexloom.alignment.model_storage import load_alignment_model, save_alignment_model
from lexloom.alignment.settings import AlignmentSupervision, AlignResult, AlignSettings
from lexloom.alignment.shards import Shard, ShardedCorpus, open_shards
from lexloom.common.progress import ProgressCallback, scale_progress
from lexloom.numeric.grouping import Matrix
lazy from lexloom.alignment.encoder.features import extract_encoder_features
lazy from lexloom.alignment.encoder.similarity import SimilarityCache
lazy from lexloom.alignment.encoder.weighting import estimate_encoder_weight

SUPERVISED_ITERATIONS = 2
MAX_ADAPTATION_PAIRS = 4000

EncoderFeatureExtractor = Callable[[Shard], Matrix]


def align_jointly(
    corpus: Corpus,
    settings: AlignSettings,
    supervision: AlignmentSupervision,
    progress: ProgressCallback,
    model_directory: Path | None = None,
) -> AlignResult:
    training_end, encoding_end = (0.05, 0.95) if settings.encoder else (0.7, 0.7)
    corrections = {
        pair_index: links
        for pair_index, links in sorted(supervision.corrections.items())
        if corpus.trainable[pair_index]
    }
    progress("Finding which words occur together", 0)
    with open_shards(corpus, settings) as shards:
        trainer = JointTrainer(shards, supervision)
        trainer.train_model(scale_progress(progress, training_end / 5, training_end))
        ensemble, feature_extractor = None, None
        if settings.method == "auto":
            ensemble, feature_extractor = _load_pretrained_ensemble(
                shards, trainer.model, settings, scale_progress(progress, training_end, encoding_end)
            )
        if corrections:
            progress("Learning from corrections", encoding_end)
            # Adapt the classifier first: once the gold links are in the counts, they leak into these pairs' features.
            ensemble = ensemble and _adapt_ensemble(ensemble, feature_extractor, shards, trainer.model, corrections)
            trainer.set_gold_links(corrections)
            for _ in range(SUPERVISED_ITERATIONS):
                trainer.run_hmm_iteration()
        alignment = _decode_alignment(
            shards, trainer.model, ensemble, feature_extractor, scale_progress(progress, encoding_end, 1)
        )
    if model_directory:
        save_alignment_model(model_directory, trainer.model, ensemble.statistical_classifier if ensemble else None)
    return AlignResult(alignment, trainer.model.log_likelihoods)


def align_with_saved_model(
    model_directory: Path, corpus: Corpus, supervision: AlignmentSupervision, progress: ProgressCallback
) -> Alignment:
    saved_model, classifier = load_alignment_model(model_directory)
    with open_shards(saved_model.remap_corpus(corpus), AlignSettings(), saved_model.merge_word_pairs) as shards:
        trainer = JointTrainer(shards, supervision, saved_model.build_sufficient_statistics(shards.word_pairs))
        trainer.train_incrementally()
        return _decode_alignment(shards, trainer.model, classifier and ClassifierEnsemble(classifier), None, progress)


def _load_pretrained_ensemble(
    shards: ShardedCorpus, model: JointModel, settings: AlignSettings, progress: ProgressCallback
) -> tuple[ClassifierEnsemble, EncoderFeatureExtractor | None]:
    statistical_classifier = load_pretrained_classifier(with_encoder=False)
    if settings.encoder:
        similarities = SimilarityCache(shards.corpus, settings.encoder, settings.encoder_cache, settings.threads)
        if encoder_weight := estimate_encoder_weight(similarities, shards, model.hmm, progress):
            return ClassifierEnsemble(
                statistical_classifier, load_pretrained_classifier(with_encoder=True), encoder_weight
            ), partial(extract_encoder_features, similarities)
    return ClassifierEnsemble(statistical_classifier), None


def _adapt_ensemble(
    ensemble: ClassifierEnsemble,
    feature_extractor: EncoderFeatureExtractor | None,
    shards: ShardedCorpus,
    model: JointModel,
    corrections: dict[int, GoldLinks],
) -> ClassifierEnsemble:
    shard = shards.build_shard(np.array([*corrections][:: 1 + len(corrections) // MAX_ADAPTATION_PAIRS]))
    statistics = collect_model_statistics(model)
    labeled = label_candidates(
        extract_candidate_features(shard, statistics, feature_extractor(shard) if feature_extractor else None),
        corrections,
    )
    statistical_classifier = adapt_classifier(
        ensemble.statistical_classifier,
        labeled._replace(candidate_features=drop_encoder_features(labeled.candidate_features)),
        statistics,
    )
    return ClassifierEnsemble(
        statistical_classifier,
        ensemble.encoder_classifier and adapt_classifier(ensemble.encoder_classifier, labeled, statistics),
        ensemble.encoder_weight,
    )


def _decode_alignment(
    shards: ShardedCorpus,
    model: JointModel,
    ensemble: ClassifierEnsemble | None,
    feature_extractor: EncoderFeatureExtractor | None,
    progress: ProgressCallback,
) -> Alignment:
    if ensemble is None:
        shard_results = shards.map_shards(decode_from_posteriors, model.hmm)
    else:
        shard_results = shards.map_shards(
            decode_with_classifiers, (collect_model_statistics(model), ensemble), feature_extractor
        )
    all_links = []
    for shard_links in shard_results:
        all_links.append(shard_links)
        progress("Linking words", len(all_links) / len(shards.loaders))
    return shards.merge_links(all_links)
