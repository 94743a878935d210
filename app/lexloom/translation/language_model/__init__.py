"""Kneser-Ney n-gram models over words, word classes and bilingual factors."""
