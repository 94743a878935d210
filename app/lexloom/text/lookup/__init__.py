"""Find words as people type them: in Latin letters for another script, or with one typing error."""
