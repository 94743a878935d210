-- The schema of format 0001. Every statement ends with a semicolon at the end of a line.

CREATE TABLE users (
  id INTEGER NOT NULL PRIMARY KEY AUTOINCREMENT,
  name VARCHAR NOT NULL,
  sign_in_key VARCHAR,
  password_hash VARCHAR,
  is_owner BOOLEAN NOT NULL,
  is_suspended BOOLEAN NOT NULL,
  created_at DATETIME NOT NULL,
  CONSTRAINT uq_users_sign_in_key UNIQUE (sign_in_key)
);

CREATE TABLE projects (
  id INTEGER NOT NULL PRIMARY KEY AUTOINCREMENT,
  name VARCHAR NOT NULL,
  source_tag VARCHAR NOT NULL,
  source_name VARCHAR NOT NULL,
  target_tag VARCHAR NOT NULL,
  target_name VARCHAR NOT NULL,
  alignment_settings JSON NOT NULL,
  public_key VARCHAR,
  created_at DATETIME NOT NULL,
  deleted_at DATETIME,
  CONSTRAINT uq_projects_public_key UNIQUE (public_key)
);

CREATE TABLE credentials (
  id INTEGER NOT NULL PRIMARY KEY AUTOINCREMENT,
  user_id INTEGER NOT NULL,
  kind VARCHAR(7) NOT NULL,
  label VARCHAR NOT NULL,
  digest VARCHAR NOT NULL,
  created_at DATETIME NOT NULL,
  expires_at DATETIME,
  CONSTRAINT fk_credentials_user_id FOREIGN KEY(user_id) REFERENCES users (id) ON DELETE CASCADE,
  CONSTRAINT uq_credentials_digest UNIQUE (digest)
);

CREATE TABLE members (
  project_id INTEGER NOT NULL,
  user_id INTEGER NOT NULL,
  role VARCHAR(9) NOT NULL,
  PRIMARY KEY (project_id, user_id),
  CONSTRAINT fk_members_project_id FOREIGN KEY(project_id) REFERENCES projects (id) ON DELETE CASCADE,
  CONSTRAINT fk_members_user_id FOREIGN KEY(user_id) REFERENCES users (id) ON DELETE CASCADE
);

CREATE TABLE invitations (
  id INTEGER NOT NULL PRIMARY KEY AUTOINCREMENT,
  project_id INTEGER NOT NULL,
  author_id INTEGER NOT NULL,
  role VARCHAR(9) NOT NULL,
  label VARCHAR NOT NULL,
  digest VARCHAR NOT NULL,
  created_at DATETIME NOT NULL,
  expires_at DATETIME NOT NULL,
  CONSTRAINT fk_invitations_project_id FOREIGN KEY(project_id) REFERENCES projects (id) ON DELETE CASCADE,
  CONSTRAINT fk_invitations_author_id FOREIGN KEY(author_id) REFERENCES users (id),
  CONSTRAINT uq_invitations_digest UNIQUE (digest)
);
CREATE INDEX ix_invitations_project_id ON invitations (project_id);

CREATE TABLE batches (
  id INTEGER NOT NULL PRIMARY KEY AUTOINCREMENT,
  project_id INTEGER NOT NULL,
  author_id INTEGER NOT NULL,
  assignee_id INTEGER NOT NULL,
  title VARCHAR NOT NULL,
  created_at DATETIME NOT NULL,
  CONSTRAINT fk_batches_project_id FOREIGN KEY(project_id) REFERENCES projects (id) ON DELETE CASCADE,
  CONSTRAINT fk_batches_author_id FOREIGN KEY(author_id) REFERENCES users (id),
  CONSTRAINT fk_batches_assignee_id FOREIGN KEY(assignee_id) REFERENCES users (id)
);
CREATE INDEX ix_batches_project_id ON batches (project_id);

CREATE TABLE lexicon_changes (
  id INTEGER NOT NULL PRIMARY KEY AUTOINCREMENT,
  project_id INTEGER NOT NULL,
  author_id INTEGER NOT NULL,
  kind VARCHAR(8) NOT NULL,
  summary VARCHAR NOT NULL,
  state VARCHAR(7) NOT NULL,
  revision INTEGER NOT NULL,
  details JSON NOT NULL,
  created_at DATETIME NOT NULL,
  undone_by INTEGER,
  undone_at DATETIME,
  CONSTRAINT fk_lexicon_changes_project_id FOREIGN KEY(project_id) REFERENCES projects (id) ON DELETE CASCADE,
  CONSTRAINT fk_lexicon_changes_author_id FOREIGN KEY(author_id) REFERENCES users (id),
  CONSTRAINT fk_lexicon_changes_undone_by FOREIGN KEY(undone_by) REFERENCES users (id)
);
CREATE INDEX ix_lexicon_changes_project_id ON lexicon_changes (project_id);
CREATE INDEX ix_lexicon_changes_project_id_kind ON lexicon_changes (project_id, kind);
CREATE INDEX ix_lexicon_changes_project_id_revision ON lexicon_changes (project_id, revision);

CREATE TABLE jobs (
  id INTEGER NOT NULL PRIMARY KEY AUTOINCREMENT,
  project_id INTEGER NOT NULL,
  author_id INTEGER NOT NULL,
  kind VARCHAR NOT NULL,
  title VARCHAR NOT NULL,
  payload JSON NOT NULL,
  state VARCHAR(9) NOT NULL,
  stage VARCHAR NOT NULL,
  done DOUBLE NOT NULL,
  cancel_requested BOOLEAN NOT NULL,
  attempts INTEGER NOT NULL,
  error VARCHAR,
  result JSON NOT NULL,
  created_at DATETIME NOT NULL,
  finished_at DATETIME,
  CONSTRAINT fk_jobs_project_id FOREIGN KEY(project_id) REFERENCES projects (id) ON DELETE CASCADE,
  CONSTRAINT fk_jobs_author_id FOREIGN KEY(author_id) REFERENCES users (id)
);
CREATE INDEX ix_jobs_project_id ON jobs (project_id);
CREATE INDEX ix_jobs_state ON jobs (state);

CREATE TABLE imports (
  id INTEGER NOT NULL PRIMARY KEY AUTOINCREMENT,
  project_id INTEGER NOT NULL,
  author_id INTEGER NOT NULL,
  name VARCHAR NOT NULL,
  upload_id INTEGER,
  fingerprint VARCHAR NOT NULL,
  state VARCHAR(9) NOT NULL,
  pair_count INTEGER NOT NULL,
  report JSON NOT NULL,
  created_at DATETIME NOT NULL,
  CONSTRAINT fk_imports_project_id FOREIGN KEY(project_id) REFERENCES projects (id) ON DELETE CASCADE,
  CONSTRAINT fk_imports_author_id FOREIGN KEY(author_id) REFERENCES users (id)
);
CREATE INDEX ix_imports_project_id ON imports (project_id);

CREATE TABLE gold_files (
  id INTEGER NOT NULL PRIMARY KEY AUTOINCREMENT,
  project_id INTEGER NOT NULL,
  author_id INTEGER NOT NULL,
  name VARCHAR NOT NULL,
  pair_count INTEGER NOT NULL,
  created_at DATETIME NOT NULL,
  text VARCHAR NOT NULL,
  CONSTRAINT fk_gold_files_project_id FOREIGN KEY(project_id) REFERENCES projects (id) ON DELETE CASCADE,
  CONSTRAINT fk_gold_files_author_id FOREIGN KEY(author_id) REFERENCES users (id)
);
CREATE INDEX ix_gold_files_project_id ON gold_files (project_id);

CREATE TABLE comparisons (
  id INTEGER NOT NULL PRIMARY KEY AUTOINCREMENT,
  project_id INTEGER NOT NULL,
  gold_name VARCHAR,
  pair_count INTEGER NOT NULL,
  corrections_used INTEGER NOT NULL,
  settings JSON NOT NULL,
  methods JSON NOT NULL,
  curve JSON NOT NULL,
  created_at DATETIME NOT NULL,
  CONSTRAINT fk_comparisons_project_id FOREIGN KEY(project_id) REFERENCES projects (id) ON DELETE CASCADE
);
CREATE INDEX ix_comparisons_project_id ON comparisons (project_id);

CREATE TABLE runs (
  id INTEGER NOT NULL PRIMARY KEY AUTOINCREMENT,
  project_id INTEGER NOT NULL,
  state VARCHAR(8) NOT NULL,
  settings JSON NOT NULL,
  tokeniser_version INTEGER NOT NULL,
  pair_count INTEGER NOT NULL,
  correction_count INTEGER NOT NULL,
  log_likelihoods JSON NOT NULL,
  stop_words JSON NOT NULL,
  created_at DATETIME NOT NULL,
  CONSTRAINT fk_runs_project_id FOREIGN KEY(project_id) REFERENCES projects (id) ON DELETE CASCADE
);
CREATE INDEX ix_runs_project_id ON runs (project_id);

CREATE TABLE review_steps (
  id INTEGER NOT NULL PRIMARY KEY AUTOINCREMENT,
  project_id INTEGER NOT NULL,
  author_id INTEGER NOT NULL,
  title VARCHAR NOT NULL,
  pair_count INTEGER NOT NULL,
  created_at DATETIME NOT NULL,
  undone_at DATETIME,
  CONSTRAINT fk_review_steps_project_id FOREIGN KEY(project_id) REFERENCES projects (id) ON DELETE CASCADE,
  CONSTRAINT fk_review_steps_author_id FOREIGN KEY(author_id) REFERENCES users (id)
);
CREATE INDEX ix_review_steps_project_id ON review_steps (project_id);

CREATE TABLE translation_models (
  project_id INTEGER NOT NULL,
  side VARCHAR(6) NOT NULL,
  folder VARCHAR NOT NULL,
  pair_count INTEGER NOT NULL,
  usable_pair_count INTEGER NOT NULL,
  splits_words BOOLEAN NOT NULL,
  text_state JSON NOT NULL,
  created_at DATETIME NOT NULL,
  PRIMARY KEY (project_id, side),
  CONSTRAINT fk_translation_models_project_id FOREIGN KEY(project_id) REFERENCES projects (id) ON DELETE CASCADE
);

CREATE TABLE translation_quality (
  project_id INTEGER NOT NULL,
  side VARCHAR(6) NOT NULL,
  weights JSON NOT NULL,
  splits_words BOOLEAN NOT NULL,
  training_pairs INTEGER NOT NULL,
  tuning_pairs INTEGER NOT NULL,
  test_pairs INTEGER NOT NULL,
  bleu DOUBLE NOT NULL,
  sentence_bleu DOUBLE NOT NULL,
  chrf DOUBLE NOT NULL,
  signatures JSON NOT NULL,
  text_state JSON NOT NULL,
  created_at DATETIME NOT NULL,
  outputs JSON NOT NULL,
  PRIMARY KEY (project_id, side),
  CONSTRAINT fk_translation_quality_project_id FOREIGN KEY(project_id) REFERENCES projects (id) ON DELETE CASCADE
);

CREATE TABLE banned_phrases (
  id INTEGER NOT NULL PRIMARY KEY AUTOINCREMENT,
  project_id INTEGER NOT NULL,
  source_key VARCHAR NOT NULL,
  target_key VARCHAR NOT NULL,
  author_id INTEGER NOT NULL,
  created_at DATETIME NOT NULL,
  lifted_by INTEGER,
  lifted_at DATETIME,
  CONSTRAINT fk_banned_phrases_project_id FOREIGN KEY(project_id) REFERENCES projects (id) ON DELETE CASCADE,
  CONSTRAINT fk_banned_phrases_author_id FOREIGN KEY(author_id) REFERENCES users (id),
  CONSTRAINT fk_banned_phrases_lifted_by FOREIGN KEY(lifted_by) REFERENCES users (id)
);
CREATE INDEX ix_banned_phrases_project_id_source_key ON banned_phrases (project_id, source_key);
CREATE INDEX ix_banned_phrases_project_id_target_key ON banned_phrases (project_id, target_key);

CREATE TABLE one_language_texts (
  id INTEGER NOT NULL PRIMARY KEY AUTOINCREMENT,
  project_id INTEGER NOT NULL,
  side VARCHAR(6) NOT NULL,
  name VARCHAR NOT NULL,
  digest VARCHAR NOT NULL,
  word_count INTEGER NOT NULL,
  is_removed BOOLEAN NOT NULL,
  author_id INTEGER NOT NULL,
  created_at DATETIME NOT NULL,
  text VARCHAR NOT NULL,
  CONSTRAINT fk_one_language_texts_project_id FOREIGN KEY(project_id) REFERENCES projects (id) ON DELETE CASCADE,
  CONSTRAINT fk_one_language_texts_author_id FOREIGN KEY(author_id) REFERENCES users (id)
);
CREATE INDEX ix_one_language_texts_project_id ON one_language_texts (project_id);

CREATE TABLE uploads (
  id INTEGER NOT NULL PRIMARY KEY AUTOINCREMENT,
  project_id INTEGER NOT NULL,
  author_id INTEGER NOT NULL,
  files JSON NOT NULL,
  choices JSON NOT NULL,
  documents BOOLEAN NOT NULL,
  draft_ready BOOLEAN NOT NULL,
  draft_revision INTEGER NOT NULL,
  job_id INTEGER,
  closed BOOLEAN NOT NULL,
  created_at DATETIME NOT NULL,
  CONSTRAINT fk_uploads_project_id FOREIGN KEY(project_id) REFERENCES projects (id) ON DELETE CASCADE,
  CONSTRAINT fk_uploads_author_id FOREIGN KEY(author_id) REFERENCES users (id)
);
CREATE INDEX ix_uploads_project_id ON uploads (project_id);

CREATE TABLE verdicts (
  id INTEGER NOT NULL,
  change_id INTEGER NOT NULL,
  project_id INTEGER NOT NULL,
  source_key VARCHAR NOT NULL,
  target_key VARCHAR NOT NULL,
  source VARCHAR NOT NULL,
  target VARCHAR NOT NULL,
  status VARCHAR(9) NOT NULL,
  is_main BOOLEAN NOT NULL,
  PRIMARY KEY (id),
  CONSTRAINT fk_verdicts_change_id FOREIGN KEY(change_id) REFERENCES lexicon_changes (id) ON DELETE CASCADE
);
CREATE INDEX ix_verdicts_change_id ON verdicts (change_id);
CREATE INDEX ix_verdicts_project_id_source_key ON verdicts (project_id, source_key);
CREATE INDEX ix_verdicts_project_id_target_key ON verdicts (project_id, target_key);

CREATE TABLE entry_versions (
  id INTEGER NOT NULL,
  change_id INTEGER NOT NULL,
  project_id INTEGER NOT NULL,
  entry_id VARCHAR NOT NULL,
  is_reference BOOLEAN NOT NULL,
  "key" VARCHAR NOT NULL,
  content JSON,
  PRIMARY KEY (id),
  CONSTRAINT fk_entry_versions_change_id FOREIGN KEY(change_id) REFERENCES lexicon_changes (id) ON DELETE CASCADE
);
CREATE INDEX ix_entry_versions_change_id ON entry_versions (change_id);
CREATE INDEX ix_entry_versions_project_id_entry_id ON entry_versions (project_id, entry_id);
CREATE INDEX ix_entry_versions_project_id_is_reference_key ON entry_versions (project_id, is_reference, "key");

CREATE TABLE entry_translations (
  id INTEGER NOT NULL,
  change_id INTEGER NOT NULL,
  project_id INTEGER NOT NULL,
  entry_id VARCHAR NOT NULL,
  is_reference BOOLEAN NOT NULL,
  source_key VARCHAR NOT NULL,
  target_key VARCHAR NOT NULL,
  source_search VARCHAR NOT NULL,
  target_search VARCHAR NOT NULL,
  source VARCHAR NOT NULL,
  target VARCHAR NOT NULL,
  part_of_speech VARCHAR NOT NULL,
  is_approved BOOLEAN NOT NULL,
  form_searches VARCHAR NOT NULL,
  PRIMARY KEY (id),
  CONSTRAINT fk_entry_translations_change_id FOREIGN KEY(change_id) REFERENCES lexicon_changes (id) ON DELETE CASCADE
);
CREATE INDEX ix_entry_translations_change_id ON entry_translations (change_id);
CREATE INDEX ix_entry_translations_project_id_is_reference_source_search ON entry_translations (project_id, is_reference, source_search);
CREATE INDEX ix_entry_translations_project_id_is_reference_target_search ON entry_translations (project_id, is_reference, target_search);

CREATE TABLE family_choices (
  id INTEGER NOT NULL,
  change_id INTEGER NOT NULL,
  project_id INTEGER NOT NULL,
  is_target BOOLEAN NOT NULL,
  "key" VARCHAR NOT NULL,
  head VARCHAR NOT NULL,
  headword VARCHAR NOT NULL,
  PRIMARY KEY (id),
  CONSTRAINT fk_family_choices_change_id FOREIGN KEY(change_id) REFERENCES lexicon_changes (id) ON DELETE CASCADE
);
CREATE INDEX ix_family_choices_change_id ON family_choices (change_id);
CREATE INDEX ix_family_choices_project_id ON family_choices (project_id);

CREATE TABLE dictionaries (
  change_id INTEGER NOT NULL,
  name VARCHAR NOT NULL,
  licence VARCHAR NOT NULL,
  is_reference BOOLEAN NOT NULL,
  lift_header VARCHAR NOT NULL,
  report JSON NOT NULL,
  PRIMARY KEY (change_id),
  CONSTRAINT fk_dictionaries_change_id FOREIGN KEY(change_id) REFERENCES lexicon_changes (id) ON DELETE CASCADE
);

CREATE TABLE pairs (
  id INTEGER NOT NULL PRIMARY KEY AUTOINCREMENT,
  project_id INTEGER NOT NULL,
  import_id INTEGER NOT NULL,
  revision INTEGER DEFAULT '0' NOT NULL,
  excluded BOOLEAN DEFAULT '0' NOT NULL,
  digest INTEGER DEFAULT '0' NOT NULL,
  problem VARCHAR(9),
  file VARCHAR NOT NULL,
  place VARCHAR NOT NULL,
  source_spans JSON,
  target_spans JSON,
  source VARCHAR NOT NULL,
  target VARCHAR NOT NULL,
  CONSTRAINT fk_pairs_project_id FOREIGN KEY(project_id) REFERENCES projects (id) ON DELETE CASCADE,
  CONSTRAINT fk_pairs_import_id FOREIGN KEY(import_id) REFERENCES imports (id) ON DELETE CASCADE
);
CREATE INDEX ix_pairs_import_id ON pairs (import_id);
CREATE INDEX ix_pairs_in_order ON pairs (project_id, id, import_id);
CREATE INDEX ix_pairs_with_problems ON pairs (import_id, problem) WHERE problem IS NOT NULL;
CREATE TRIGGER pair_search_delete AFTER DELETE ON pairs BEGIN DELETE FROM pair_search WHERE rowid = old.id; END;

CREATE VIRTUAL TABLE pair_search USING fts5(source, target, tokenize=ascii, columnsize=0);

CREATE TABLE import_notes (
  id INTEGER NOT NULL,
  import_id INTEGER NOT NULL,
  kind VARCHAR(9) NOT NULL,
  file VARCHAR NOT NULL,
  place VARCHAR NOT NULL,
  reason VARCHAR NOT NULL,
  text VARCHAR NOT NULL,
  PRIMARY KEY (id),
  CONSTRAINT fk_import_notes_import_id FOREIGN KEY(import_id) REFERENCES imports (id) ON DELETE CASCADE
);
CREATE INDEX ix_import_notes_by_kind ON import_notes (import_id, kind);

CREATE TABLE compared_pairs (
  comparison_id INTEGER NOT NULL,
  number INTEGER NOT NULL,
  source JSON NOT NULL,
  target JSON NOT NULL,
  sure JSON NOT NULL,
  possible JSON NOT NULL,
  links JSON NOT NULL,
  PRIMARY KEY (comparison_id, number),
  CONSTRAINT fk_compared_pairs_comparison_id FOREIGN KEY(comparison_id) REFERENCES comparisons (id) ON DELETE CASCADE
);

CREATE TABLE machine_links (
  run_id INTEGER NOT NULL,
  pair_id INTEGER NOT NULL,
  revision INTEGER NOT NULL,
  links BLOB NOT NULL,
  PRIMARY KEY (run_id, pair_id),
  CONSTRAINT fk_machine_links_run_id FOREIGN KEY(run_id) REFERENCES runs (id) ON DELETE CASCADE
);

CREATE TABLE queue_places (
  run_id INTEGER NOT NULL,
  queue VARCHAR(7) NOT NULL,
  rank INTEGER NOT NULL,
  pair_id INTEGER NOT NULL,
  PRIMARY KEY (run_id, queue, rank),
  CONSTRAINT fk_queue_places_run_id FOREIGN KEY(run_id) REFERENCES runs (id) ON DELETE CASCADE
);
CREATE INDEX ix_queue_places_of_pair ON queue_places (run_id, pair_id, queue);

CREATE TABLE run_baselines (
  run_id INTEGER NOT NULL,
  last_version_id INTEGER NOT NULL,
  PRIMARY KEY (run_id),
  CONSTRAINT fk_run_baselines_run_id FOREIGN KEY(run_id) REFERENCES runs (id) ON DELETE CASCADE
);

CREATE TABLE count_changes (
  run_id INTEGER NOT NULL,
  source_key VARCHAR NOT NULL,
  target_key VARCHAR NOT NULL,
  change INTEGER NOT NULL,
  PRIMARY KEY (run_id, source_key, target_key),
  CONSTRAINT fk_count_changes_run_id FOREIGN KEY(run_id) REFERENCES runs (id) ON DELETE CASCADE
);
CREATE INDEX ix_count_changes_by_target ON count_changes (run_id, target_key);

CREATE TABLE suggested_words (
  run_id INTEGER NOT NULL,
  is_target BOOLEAN NOT NULL,
  number INTEGER NOT NULL,
  "key" VARCHAR NOT NULL,
  text VARCHAR NOT NULL,
  search VARCHAR NOT NULL,
  head VARCHAR NOT NULL,
  part_of_speech VARCHAR NOT NULL,
  frequency INTEGER NOT NULL,
  is_function_word BOOLEAN NOT NULL,
  is_multi_word BOOLEAN NOT NULL,
  confidence DOUBLE NOT NULL,
  suggestions BLOB NOT NULL,
  PRIMARY KEY (run_id, is_target, number),
  CONSTRAINT fk_suggested_words_run_id FOREIGN KEY(run_id) REFERENCES runs (id) ON DELETE CASCADE
);

CREATE TABLE draft_rows (
  upload_id INTEGER NOT NULL,
  position INTEGER NOT NULL,
  mark VARCHAR(8),
  file VARCHAR NOT NULL,
  unit VARCHAR NOT NULL,
  source JSON NOT NULL,
  target JSON NOT NULL,
  PRIMARY KEY (upload_id, position),
  CONSTRAINT fk_draft_rows_upload_id FOREIGN KEY(upload_id) REFERENCES uploads (id) ON DELETE CASCADE
);

CREATE TABLE draft_edits (
  id INTEGER NOT NULL,
  upload_id INTEGER NOT NULL,
  removed JSON NOT NULL,
  added JSON NOT NULL,
  PRIMARY KEY (id),
  CONSTRAINT fk_draft_edits_upload_id FOREIGN KEY(upload_id) REFERENCES uploads (id) ON DELETE CASCADE
);
CREATE INDEX ix_draft_edits_upload_id ON draft_edits (upload_id);

CREATE TABLE batch_pairs (
  pair_id INTEGER NOT NULL,
  batch_id INTEGER NOT NULL,
  PRIMARY KEY (pair_id),
  CONSTRAINT fk_batch_pairs_pair_id FOREIGN KEY(pair_id) REFERENCES pairs (id) ON DELETE CASCADE,
  CONSTRAINT fk_batch_pairs_batch_id FOREIGN KEY(batch_id) REFERENCES batches (id) ON DELETE CASCADE
);
CREATE INDEX ix_batch_pairs_batch_id ON batch_pairs (batch_id);

CREATE TABLE reviews (
  pair_id INTEGER NOT NULL,
  project_id INTEGER NOT NULL,
  version INTEGER NOT NULL,
  status VARCHAR(11) NOT NULL,
  bulk BOOLEAN NOT NULL,
  flagged BOOLEAN NOT NULL,
  machine_offered INTEGER NOT NULL,
  machine_kept INTEGER NOT NULL,
  author_id INTEGER NOT NULL,
  updated_at DATETIME NOT NULL,
  note VARCHAR NOT NULL,
  links JSON NOT NULL,
  PRIMARY KEY (pair_id),
  CONSTRAINT fk_reviews_pair_id FOREIGN KEY(pair_id) REFERENCES pairs (id) ON DELETE CASCADE,
  CONSTRAINT fk_reviews_project_id FOREIGN KEY(project_id) REFERENCES projects (id) ON DELETE CASCADE,
  CONSTRAINT fk_reviews_author_id FOREIGN KEY(author_id) REFERENCES users (id)
);
CREATE INDEX ix_reviews_by_flag ON reviews (project_id, flagged, pair_id);
CREATE INDEX ix_reviews_by_status ON reviews (project_id, status, pair_id);

CREATE TABLE pair_versions (
  id INTEGER NOT NULL PRIMARY KEY AUTOINCREMENT,
  project_id INTEGER NOT NULL,
  pair_id INTEGER NOT NULL,
  version INTEGER NOT NULL,
  revision INTEGER NOT NULL,
  action VARCHAR(8) NOT NULL,
  step_id INTEGER,
  author_id INTEGER NOT NULL,
  created_at DATETIME NOT NULL,
  state JSON NOT NULL,
  CONSTRAINT fk_pair_versions_project_id FOREIGN KEY(project_id) REFERENCES projects (id) ON DELETE CASCADE,
  CONSTRAINT fk_pair_versions_pair_id FOREIGN KEY(pair_id) REFERENCES pairs (id) ON DELETE CASCADE,
  CONSTRAINT fk_pair_versions_step_id FOREIGN KEY(step_id) REFERENCES review_steps (id),
  CONSTRAINT fk_pair_versions_author_id FOREIGN KEY(author_id) REFERENCES users (id)
);
CREATE INDEX ix_pair_versions_by_author ON pair_versions (project_id, author_id, created_at);
CREATE UNIQUE INDEX ix_pair_versions_of_pair ON pair_versions (pair_id, version);
CREATE INDEX ix_pair_versions_project_id ON pair_versions (project_id);
CREATE INDEX ix_pair_versions_step_id ON pair_versions (step_id);

CREATE TABLE review_claims (
  pair_id INTEGER NOT NULL,
  user_id INTEGER NOT NULL,
  expires_at DATETIME NOT NULL,
  PRIMARY KEY (pair_id),
  CONSTRAINT fk_review_claims_pair_id FOREIGN KEY(pair_id) REFERENCES pairs (id) ON DELETE CASCADE,
  CONSTRAINT fk_review_claims_user_id FOREIGN KEY(user_id) REFERENCES users (id) ON DELETE CASCADE
);
CREATE INDEX ix_review_claims_user_id ON review_claims (user_id);
