"""Application logic, one package per subject. docs/architecture.md gives their import order."""
